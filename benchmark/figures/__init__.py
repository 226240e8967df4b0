"""Figures 6 to 11 of the GCDM paper."""
