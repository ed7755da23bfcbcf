"""Where a run starts: the process's event loop, and one leg of a run on it."""
