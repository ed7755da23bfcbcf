"""Charts and documents made from tables."""
