"""Looking after an installation: backups, health, figures and retention."""
