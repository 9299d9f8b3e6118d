"""Word senses in biomedical text, on one machine."""
