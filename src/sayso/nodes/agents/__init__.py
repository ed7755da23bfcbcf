"""What the `agent` node is made of."""
