"""The order of steps: graphs, batches, loops and sub-flows."""
