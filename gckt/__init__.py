"""Graph convolutional knowledge tracing (Dao and Hong). Equation numbers are the paper's."""
