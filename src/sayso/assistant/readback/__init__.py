"""Read back: a workflow in plain words, made from its nodes and never from what a model claims."""
