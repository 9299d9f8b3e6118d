"""The methods. Each is one class, and one line in `registry.py`."""
