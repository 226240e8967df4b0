"""A fitted model to keep and to ask."""
