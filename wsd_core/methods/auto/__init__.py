"""The default method. `method.py` reads from top to bottom; docs/auto.md explains it."""
