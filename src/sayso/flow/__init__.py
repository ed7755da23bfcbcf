"""The workflow document, its templates and its checker. Nothing here does I/O."""
