"""One module per group of commands; each adds its own to `sayso.cli.app.app`."""
