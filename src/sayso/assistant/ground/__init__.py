"""Ground: a proposal is held to the real names and values, and mended where that is certain."""
