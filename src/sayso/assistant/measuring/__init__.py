"""Measures how often drafts are right, by running them."""
