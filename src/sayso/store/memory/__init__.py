"""What is remembered between runs: named tables, cursors, and the rows that were seen."""
