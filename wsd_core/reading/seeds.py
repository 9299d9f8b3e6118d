"""The seeds file: cue words or a dictionary definition for each sense."""

from pathlib import Path

import pyarrow as pa

from wsd_core.errors import InputError
from wsd_core.reading.names import tidy, usual_spellings
from wsd_core.reading.records import in_batches
from wsd_core.reading.tables import Columns, read_table

SEEDS = pa.schema(
    [
        ("term", pa.string()),
        ("sense", pa.string()),
        ("text", pa.string()),
        ("concept", pa.string()),  # an outside id such as a UMLS CUI, or null
        ("row", pa.int64()),  # the line in the file, for messages
    ]
)
_COLUMNS = Columns(
    {"term": ("term",), "sense": ("sense",), "text": ("text",), "concept": ("concept", "cui")},
    required=["term", "sense", "text"],
)


def read_seeds(path: Path) -> pa.Table:
    """The file's seeds in order, each once, as `SEEDS`. A sense may have several."""
    rows = list(read_table(path, _COLUMNS))
    if not rows:
        raise InputError(f"{path}: holds no seeds")
    senses = [(tidy(row.filled("term")), tidy(row.filled("sense"))) for row in rows]
    usual = usual_spellings(senses)
    lines: dict[tuple[str, str, str, str | None], int] = {}
    for row, (term, sense) in zip(rows, senses, strict=True):
        seed = term, usual[term, sense], tidy(row.filled("text")), row.word("concept") or None
        lines.setdefault(seed, row.line)
    return pa.Table.from_batches(in_batches(((*seed, line) for seed, line in lines.items()), SEEDS), SEEDS)
