"""The report and the other HTML pages."""
