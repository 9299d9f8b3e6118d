"""Where files are, and how an output folder is laid out and published."""
