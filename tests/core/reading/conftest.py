import io

import pyarrow as pa
import pytest

from wsd_core.errors import InputError
from wsd_core.reading.corpus import RECORDS, read_records


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


@pytest.fixture(scope="session")
def read():
    """The records of a corpus file with this name and content, as dictionaries."""

    def read(name, content, **options):
        batches = read_records(name, io.BytesIO(as_bytes(content)), **options)
        return pa.Table.from_batches(batches, RECORDS).to_pylist()

    return read


@pytest.fixture(scope="session")
def refusal(read):
    """The message that refuses a corpus file, which must be one line that names it."""

    def refusal(name, content, **options):
        with pytest.raises(InputError) as caught:
            read(name, content, **options)
        message = str(caught.value)
        assert message.startswith(name)
        assert "\n" not in message
        return message

    return refusal


@pytest.fixture
def saved(tmp_path):
    def saved(name, content):
        (tmp_path / name).write_bytes(as_bytes(content))
        return tmp_path / name

    return saved
