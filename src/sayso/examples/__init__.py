"""The shipped examples, their sample data and the demo back office."""
