"""What code can read from a request without a model: times, addresses, columns, comparisons and structure."""
