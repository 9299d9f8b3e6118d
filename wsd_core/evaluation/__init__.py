"""Scores against gold labels, and the search for a setting."""
