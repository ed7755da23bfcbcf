"""What the extract node asks for, and how its answers are checked."""
