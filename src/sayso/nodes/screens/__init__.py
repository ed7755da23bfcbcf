"""What the browser, desktop and Android nodes share."""
