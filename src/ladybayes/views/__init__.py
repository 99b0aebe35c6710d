"""Plots, the HTML report and SQL."""
