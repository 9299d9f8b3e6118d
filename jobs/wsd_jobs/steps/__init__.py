"""The steps of a run. They read, write and collect; what Spark computes is in `stages`."""
