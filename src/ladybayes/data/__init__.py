"""Typed columns from frames and arrays, and the tokens of a text."""
