"""Choosing a plan, and fitting from memory, files or Dask."""
