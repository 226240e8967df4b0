"""Neural diagnosis models."""
