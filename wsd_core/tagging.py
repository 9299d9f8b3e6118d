"""Tag text with fitted models."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from os import PathLike
from pathlib import Path

import numpy as np
import pyarrow as pa

from wsd_core.errors import InputError
from wsd_core.features.contexts import Documents
from wsd_core.features.vocabulary import Vocabulary
from wsd_core.models import storage
from wsd_core.models.model import SOURCES, Model
from wsd_core.text.buffers import Texts, as_strings
from wsd_core.text.matching import Matcher, Mentions
from wsd_core.text.terms import Term

MENTIONS = pa.schema(
    {
        "term": pa.string(),
        "doc_id": pa.string(),
        "start": pa.int32(),
        "end": pa.int32(),
        "sense_id": pa.string(),
        "sense": pa.string(),
        "confidence": pa.float32(),
        "source": pa.string(),
        "form": pa.string(),
    }
)
# Documents tokenized at a time: enough to spread the cost of calling each term's model.
BATCH_DOCUMENTS = 20_000


@dataclass(frozen=True)
class TaggedMention:
    term: str
    start: int
    end: int
    sense_id: str
    sense: str
    confidence: float
    source: str
    probabilities: dict[str, float]  # by the name of the sense


class Tagger:
    """Finds the terms in any text and gives each mention its best sense. Needs no Spark."""

    def __init__(self, vocabulary: Vocabulary, terms: Sequence[Term], models: Mapping[str, Model]) -> None:
        self.vocabulary, self.terms, self.models = vocabulary, list(terms), models
        self.matcher = Matcher(terms)
        self._names = [term.name for term in terms]
        self._name_column = pa.array(self._names, pa.string())

    @classmethod
    def load(cls, folder: str | PathLike[str]) -> "Tagger":
        """From the output folder of a run, or from a folder that `save` wrote."""
        for place in (Path(folder, "models"), Path(folder)):
            if (place / storage.MODELS_FILE).exists():
                return cls.from_files(place / storage.VOCABULARY_FILE, place / storage.MODELS_FILE)
        raise InputError(f"{folder}: holds no models; give the --out folder of a finished `wsd run`")

    @classmethod
    def from_files(cls, vocabulary_file: Path, models_file: Path) -> "Tagger":
        models = storage.StoredModels(models_file)
        return cls(storage.read_vocabulary(vocabulary_file), models.terms, models)

    def save(self, folder: str | PathLike[str]) -> None:
        """Write the models to a folder that doesn't exist yet."""
        Path(folder).mkdir(parents=True)
        storage.write_vocabulary(Path(folder, storage.VOCABULARY_FILE), self.vocabulary)
        packed = map(storage.pack_model, self.models.values())
        storage.write_models(Path(folder, storage.MODELS_FILE), self.terms, packed)

    def tag(self, texts: Texts, ids: Texts | None = None) -> pa.Table:
        """One row a mention. Without `ids`, a document's id is its position."""
        if isinstance(texts, str):
            raise TypeError("tag takes a list of texts; use tag_text for one")
        texts = as_strings(texts)
        ids = as_strings(pa.array(np.arange(len(texts))) if ids is None else ids)
        batches = []
        for start in range(0, len(texts), BATCH_DOCUMENTS):
            part = slice(start, start + BATCH_DOCUMENTS)
            documents = Documents(texts[part], self.vocabulary, ids[part])
            batches.append(self.tag_mentions(documents, self.matcher.find(documents.tokens)))
        return pa.Table.from_batches(batches, MENTIONS)

    def tag_mentions(self, documents: Documents, mentions: Mentions) -> pa.RecordBatch:
        """A term that had no mentions to fit on has no model, and its mentions here get a null sense."""
        n = len(mentions.doc)
        sense, confidence, source = np.zeros(n, np.int32), np.zeros(n, np.float32), np.zeros(n, np.int8)
        sense_ids: list[str | None] = [None]
        names: list[str | None] = [None]
        for rows, contexts in documents.contexts(mentions, self._names):
            if model := self.models.get(contexts.term):
                tags = model.tag(contexts)
                sense[rows], confidence[rows], source[rows] = tags.sense + len(names), *tags[1:3]
                sense_ids += [each.sense_id for each in model.senses]
                names += [each.name for each in model.senses]
        columns = [
            self._name_column.take(mentions.term),
            documents.ids.take(mentions.doc),
            mentions.start,
            mentions.end,
            pa.array(sense_ids, pa.string()).take(sense),
            pa.array(names, pa.string()).take(sense),
            confidence,
            pa.array(SOURCES).take(source),
            documents.forms(mentions),
        ]
        return pa.record_batch(columns, schema=MENTIONS)

    def tag_text(self, text: str) -> list[TaggedMention]:
        """The mentions in one string, in order, with every sense's probability."""
        documents = Documents([text], self.vocabulary, [""])
        tagged = []
        for _, contexts in documents.contexts(self.matcher.find(documents.tokens), self._names):
            if model := self.models.get(contexts.term):
                names = [sense.name for sense in model.senses]
                columns = contexts.mentions.start, contexts.mentions.end, *model.tag(contexts)
                for start, end, best, confidence, source, row in zip(
                    *[c.tolist() for c in columns], strict=True
                ):
                    answer = model.senses[best].sense_id, names[best], confidence, SOURCES[source]
                    tagged.append(
                        TaggedMention(model.term, start, end, *answer, dict(zip(names, row, strict=True)))
                    )
        return sorted(tagged, key=lambda mention: mention.start)
