"""Knowledge tracing models."""
