"""The audit: a fair comparison, the worth of each leak, and a verdict on each claim."""
