"""One module per explainer, and the pieces that they share."""
