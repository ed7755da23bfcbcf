"""Planning clause by clause, for small models: code reads what it can, and the model chooses among what is left."""
