"""What the models share: array types, the model protocol, the trainer, graphs and heads."""
