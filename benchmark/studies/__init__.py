"""What to run and measure. Each study ends in rows of the record."""
