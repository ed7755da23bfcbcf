"""Published workflows in other programs' protocols. Each module is imported when it is first called."""
