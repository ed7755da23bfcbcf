"""What the Settings pages hold: models, channels, databases, tools and the like."""
