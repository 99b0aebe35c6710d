"""Comparing new rows with those that a model was trained on."""
