"""Input files in, records and tables out. docs/inputs.md describes every format."""
