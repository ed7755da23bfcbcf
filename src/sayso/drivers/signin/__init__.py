"""Connections: named addresses, each with its way of signing in."""
