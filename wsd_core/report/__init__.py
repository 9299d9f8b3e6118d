"""The static report: a map of each term's mentions, and the pages that show a run."""
