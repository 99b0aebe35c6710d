"""Text for a reader: figures in words, and tables for a terminal or a notebook."""
