"""What the nodes that call an API share."""
