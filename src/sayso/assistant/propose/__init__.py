"""Propose: the model, or an exact grammar, says what the steps are."""
