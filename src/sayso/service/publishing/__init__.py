"""Published workflows, and each way in to them."""
