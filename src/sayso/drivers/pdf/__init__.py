"""Making and changing PDF files."""
