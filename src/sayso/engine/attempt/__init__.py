"""One attempt at a node's function: its props, and the `Step` that it is given."""
