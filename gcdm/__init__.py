"""The graph-based cognitive diagnosis model (Su et al. 2022). Equation numbers are the paper's."""
