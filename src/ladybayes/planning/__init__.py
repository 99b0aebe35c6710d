"""Choosing a plan on a sample: families, weights and pairs."""
