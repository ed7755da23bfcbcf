"""Where messages go: chat robots, work notices, email, and whatever Apprise reaches."""
