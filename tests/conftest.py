import os
from pathlib import Path

import pytest
from hypothesis import settings

settings.register_profile("seeded", derandomize=True, deadline=None, max_examples=60, database=None)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def data():
    """The folder of real MEDLINE files and labelled sets."""
    if not os.environ.get("WSD_DATA"):
        pytest.skip("needs real data: set WSD_DATA to the folder that docs/development.md describes")
    return Path(os.environ["WSD_DATA"]).resolve()
