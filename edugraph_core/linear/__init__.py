"""Sparse design matrices, and effects fitted on them."""
