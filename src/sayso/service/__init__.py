"""The operations that every entry shares."""
