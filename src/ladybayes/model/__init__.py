"""The fitted model: its plan, scores, decisions and file."""
