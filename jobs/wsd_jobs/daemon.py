"""The parent of Python workers (`spark.python.daemon.module`), which makes them quick to start."""

import gc
import re
import sys
from importlib import import_module
from importlib.metadata import version
from zipfile import ZipFile, is_zipfile


def _use_installed_pyspark() -> None:
    """Spark puts zipped copies of PySpark first on the path.

    They have no bytecode, so every worker would compile them, and every task would read their directories
    again. They stay where a cluster's Spark is of another version.
    """
    archives = [path for path in sys.path if path.endswith(("pyspark.zip", "-src.zip", ".jar"))]
    for path in filter(lambda path: path.endswith("pyspark.zip") and is_zipfile(path), archives):
        with ZipFile(path) as archive:
            if version("pyspark") not in re.split("[\"']", archive.read("pyspark/version.py").decode()):
                return
    for path in archives:
        sys.path.remove(path)
        sys.path_importer_cache.pop(path, None)


if __name__ == "__main__":
    _use_installed_pyspark()
    for module in ("pandas", "wsd_jobs.pipeline"):  # Imported once, before the workers are forked.
        import_module(module)
    gc.freeze()  # Spark collects garbage after every task, and needn't walk these modules.
    import_module("pyspark.daemon").manager()
