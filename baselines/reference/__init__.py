"""Plain models that every other should beat."""
