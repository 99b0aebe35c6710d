"""Questions put to a model or a table: evaluate, explain, query, summary."""
