"""Browsers that a person watches, points in, records or signs in with."""
