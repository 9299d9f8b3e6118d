"""Models on disk: Arrow files of JSON and raw arrays, which are memory-mapped and never unpickled.

A stored object is one row: a JSON header, and a list of the bytes of the arrays that it mentions.
"""

import json
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import asdict, fields
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np
import pyarrow as pa

from wsd_core.errors import InputError
from wsd_core.features.vocabulary import Vocabulary
from wsd_core.models.model import Answers, Model, Sense
from wsd_core.text.terms import Term

FORMAT_VERSION = 1
VOCABULARY_FILE, MODELS_FILE = "vocabulary.arrow", "models.arrow"
STORED = pa.schema([("name", pa.string()), ("header", pa.string()), ("arrays", pa.list_(pa.binary()))])

# The classifiers that a file may name, and their modules in this package.
FORMS = {
    "Linear": "linear",
    "Contextual": "contextual",
    "KernelMap": "kernel_map",
    "Neighbours": "neighbours",
    "DecisionList": "decision_list",
}


def _pack(name: str, value: Any) -> pa.RecordBatch:
    arrays: list[bytes] = []

    def set_aside(array: np.ndarray | np.generic) -> Any:
        if isinstance(array, np.generic):
            return array.item()
        arrays.append(array.tobytes())
        return {"$array": len(arrays) - 1, "dtype": array.dtype.str, "shape": array.shape}

    return pa.record_batch([[name], [json.dumps(value, default=set_aside)], [arrays]], schema=STORED)


def _unpack(table: pa.Table | pa.RecordBatch, row: int) -> Any:
    arrays = table["arrays"][row].values

    def fetch(value: dict[str, Any]) -> Any:
        if "$array" not in value:
            return value
        array = np.frombuffer(arrays[value["$array"]].as_buffer(), value["dtype"]).reshape(value["shape"])
        return array if array.flags.aligned else array.copy()

    return json.loads(table["header"][row].as_py(), object_hook=fetch)


def _fields(instance: Any) -> dict[str, Any]:
    return {field.name: getattr(instance, field.name) for field in fields(instance)}


def pack_model(model: Model) -> pa.RecordBatch:
    parts = {
        "senses": list(map(asdict, model.senses)),
        "form": type(model.classifier).__name__,
        "classifier": _fields(model.classifier),
    }
    return _pack(model.term, _fields(model) | parts)


def unpack_model(table: pa.Table | pa.RecordBatch, row: int) -> Model:
    stored = _unpack(table, row)
    form = stored.pop("form")
    classifier = getattr(import_module(f"{__package__}.{FORMS[form]}"), form)(**stored["classifier"])
    senses = [Sense(**sense) for sense in stored["senses"]]
    return Model(
        **stored | {"senses": senses, "classifier": classifier, "answers": Answers(*stored["answers"])}
    )


def _write(path: Path, rows: Iterable[pa.RecordBatch], **metadata: Any) -> None:
    described = {key: json.dumps(value) for key, value in {"format": FORMAT_VERSION, **metadata}.items()}
    with pa.ipc.new_file(str(path), STORED.with_metadata(described)) as writer:
        for batch in rows:
            writer.write_batch(batch.cast(STORED))


def _read(path: Path) -> pa.Table:
    try:
        table = pa.ipc.open_file(pa.memory_map(str(path))).read_all()
        version = int((table.schema.metadata or {})[b"format"])
    except (OSError, pa.ArrowInvalid, KeyError) as error:
        raise InputError(f"{path}: not a whole model file ({error})") from None
    if version > FORMAT_VERSION:
        raise InputError(f"{path}: has format {version}, newer than this medline-wsd reads; upgrade it")
    return table


def write_vocabulary(path: Path, vocabulary: Vocabulary) -> None:
    # The vectors go first, where they are aligned and so can be used in place.
    stored = (
        {"vectors": None, "neighbour_vectors": None}
        | _fields(vocabulary)
        | {"words": vocabulary.words.to_pylist()}
    )
    _write(path, [_pack("vocabulary", stored)])


def read_vocabulary(path: Path) -> Vocabulary:
    stored = _unpack(_read(path), 0)
    return Vocabulary(**stored | {"words": pa.array(stored["words"], pa.string())})


def write_models(path: Path, terms: Iterable[Term], packed: Iterable[pa.RecordBatch]) -> None:
    _write(path, packed, terms=list(map(asdict, terms)))


class StoredModels(Mapping[str, Model]):
    """The models in a file, by term. Each is unpacked when it is first used."""

    def __init__(self, path: Path) -> None:
        self.table = _read(path)
        listed = json.loads(self.table.schema.metadata[b"terms"])
        self.terms = [Term(**term | {"aliases": tuple(term["aliases"])}) for term in listed]
        self._rows = {term: row for row, term in enumerate(self.table["name"].to_pylist())}
        self._unpacked: dict[str, Model] = {}

    def __getitem__(self, term: str) -> Model:
        if term not in self._unpacked:
            self._unpacked[term] = unpack_model(self.table, self._rows[term])
        return self._unpacked[term]

    def __contains__(self, term: object) -> bool:
        return term in self._rows

    def __iter__(self) -> Iterator[str]:
        return iter(self._rows)

    def __len__(self) -> int:
        return len(self._rows)
