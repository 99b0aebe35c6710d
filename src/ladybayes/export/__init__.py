"""A model written for other runtimes."""
