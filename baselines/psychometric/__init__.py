"""Item response and diagnostic classification models."""
