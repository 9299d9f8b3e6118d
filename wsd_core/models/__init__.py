"""Fitted models: plain arrays and JSON that tag unseen text."""
