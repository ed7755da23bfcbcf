"""What Sayso keeps: the database, run files and secrets."""
