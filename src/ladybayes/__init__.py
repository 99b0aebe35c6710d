"""Naive Bayes for real tables."""
