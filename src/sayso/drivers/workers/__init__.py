"""Threads and processes for heavy work, and each run's share of them."""
