"""Histories as batches, and what runs over them."""
