"""What stands between a step and its effect: consent, the claim, business keys and verification."""
