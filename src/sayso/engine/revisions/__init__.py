"""A run that goes on with another version: what differs, and what of its journal carries over."""
