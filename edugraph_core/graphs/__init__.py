"""Edges, and messages along them."""
