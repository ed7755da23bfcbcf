"""Two tables matched against each other, such as invoices and a bank statement."""
