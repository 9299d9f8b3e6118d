"""The parent of local Python workers (`spark.python.daemon.module`), which makes them quick to start."""

import gc
import sys
from importlib import import_module

if __name__ == "__main__":
    # Spark puts zipped copies of the installed PySpark first on the path. They have no bytecode, so every
    # worker would compile them, and every task would read their directories again.
    for archive in [path for path in sys.path if path.endswith(("pyspark.zip", "-src.zip", ".jar"))]:
        sys.path.remove(archive)
        sys.path_importer_cache.pop(archive, None)
    for module in ("pandas", "wsd_jobs.steps"):  # Imported once, before the workers are forked.
        import_module(module)
    gc.freeze()  # Spark collects garbage after every task, and needn't walk these modules.
    import_module("pyspark.daemon").manager()
