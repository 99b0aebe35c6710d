"""Fitting from rows in memory, in batches, in files or on Dask."""
