"""Chrome, Edge or Chromium, through Playwright."""
