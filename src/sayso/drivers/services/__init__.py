"""Online sheets and drives, each reached through a connection."""
