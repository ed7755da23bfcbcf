"""Language models: providers, fallback and the built-in runtime."""
