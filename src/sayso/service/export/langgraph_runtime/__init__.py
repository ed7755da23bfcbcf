"""The opening part of every exported LangGraph script. Sayso copies these files, and never imports them.

They repeat Sayso's rules in small, because a script has to run where Sayso is not installed.
"""
