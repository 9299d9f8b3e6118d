"""A finished run on a local disk, read with Arrow alone: review, search and export."""
