"""Dense layers, tables and heads."""
