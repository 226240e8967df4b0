"""Training runs: what they are, where they execute, and where they are kept."""
