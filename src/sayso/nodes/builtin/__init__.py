"""The node types that ship with Sayso, one module per family. Every module here is loaded."""
