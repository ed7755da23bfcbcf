"""Workbooks edited as the XML that they are, so that whatever is not touched stays as its author saved it."""
