"""Documents as text, and the index that finds passages in them."""
