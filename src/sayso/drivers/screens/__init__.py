"""Browsers, desktop programs and phones, behind the one interface in `screen`."""
