"""The baselines of both papers, and the plain reference models."""
