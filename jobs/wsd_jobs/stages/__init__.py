"""The stages of the job. Each takes DataFrames and returns one; `pipeline.py` reads and writes."""
