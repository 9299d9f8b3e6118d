"""Abbreviation definitions: finding them in text, and grouping their long forms into senses."""
