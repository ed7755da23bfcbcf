"""Kills Sayso at random instants of random workflows. Run a long round with `python -m tests.chaos KILLS`."""
