"""Tag text with fitted models."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import lru_cache
from itertools import groupby
from os import PathLike
from pathlib import Path

import numpy as np
import pyarrow as pa

from wsd_core.errors import InputError
from wsd_core.features.contexts import Contexts, Documents, document_ids
from wsd_core.features.vocabulary import Vocabulary
from wsd_core.models import storage
from wsd_core.models.classifier import DEFINITION_CONFIDENCE
from wsd_core.models.model import FROM_DEFINITION, SOURCES, Model, Sense, Tags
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


@lru_cache(4096)
def plain_name(long_form: str) -> str:
    """Without the capitals of a title or a sentence's start, which would split one sense's id."""
    return " ".join(word.lower() if word.istitle() and word[1:] else word for word in long_form.split())


def _unlisted_senses(model: Model, tags: Tags) -> Iterator[Sense]:
    """One for each mention that its document defines as none of the model's. The tags are set to them."""
    for sense, (row, long_form) in enumerate(tags.unlisted.items(), len(model.senses)):
        tags.sense[row], tags.confidence[row], tags.source[row] = (
            sense,
            DEFINITION_CONFIDENCE,
            FROM_DEFINITION,
        )
        yield Sense(f"{model.term}={plain_name(long_form)}", plain_name(long_form))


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
        """Write the models to a new or empty folder."""
        Path(folder).mkdir(parents=True, exist_ok=True)
        if any(Path(folder).iterdir()):
            raise InputError(f"{folder}: isn't empty; save the models to a new folder")
        storage.write_vocabulary(Path(folder, storage.VOCABULARY_FILE), self.vocabulary)
        packed = map(storage.pack_model, self.models.values())
        storage.write_models(Path(folder, storage.MODELS_FILE), self.terms, packed)

    def tag(self, texts: Texts, ids: Texts | None = None) -> pa.Table:
        """One row a mention. Without `ids`, a document's id is its position."""
        if isinstance(texts, str):
            raise TypeError("tag takes a list of texts; use tag_text for one")
        texts = as_strings(texts)
        ids = document_ids(ids, len(texts))
        batches = []
        for start in range(0, len(texts), BATCH_DOCUMENTS):
            part = slice(start, start + BATCH_DOCUMENTS)
            documents = Documents(texts[part], self.vocabulary, ids[part])
            batches.append(self.tag_mentions(documents, self.matcher.find(documents.tokens)))
        return pa.Table.from_batches(batches, MENTIONS)

    def _tag_terms(
        self, documents: Documents, mentions: Mentions
    ) -> Iterator[tuple[np.ndarray, Contexts, list[Sense], Tags]]:
        """For each term that has a model: its rows in `mentions`, and their contexts, senses and tags."""
        found = (
            (rows, contexts, self.models[contexts.term])
            for rows, contexts in documents.contexts(mentions, self._names)
            if contexts.term in self.models
        )
        for form, alike in groupby(found, lambda each: type(each[2].classifier)):
            rows, contexts, models = zip(*alike, strict=True)
            decisions = form.decide_each([model.classifier for model in models], contexts)
            for at, (model, decision) in enumerate(zip(models, decisions, strict=True)):
                tags = model.tag(contexts[at], decision)
                yield rows[at], contexts[at], [*model.senses, *_unlisted_senses(model, tags)], tags

    def tag_mentions(self, documents: Documents, mentions: Mentions) -> pa.RecordBatch:
        """A term that had no mentions to fit on has no model, and its mentions here get a null sense."""
        n = len(mentions.doc)
        sense, confidence, source = np.full(n, -1, np.int32), np.zeros(n, np.float32), np.zeros(n, np.int8)
        senses: list[Sense] = []
        for rows, _, own, tags in self._tag_terms(documents, mentions):
            sense[rows], confidence[rows], source[rows] = tags.sense + len(senses), *tags[1:3]
            senses += own
        chosen = pa.array(sense, mask=sense < 0)
        columns = [
            self._name_column.take(mentions.term),
            documents.ids.take(mentions.doc),
            mentions.start,
            mentions.end,
            pa.array([each.sense_id for each in senses], pa.string()).take(chosen),
            pa.array([each.name for each in senses], pa.string()).take(chosen),
            confidence,
            pa.array(SOURCES).take(source),
            documents.forms(mentions),
        ]
        return pa.record_batch(columns, schema=MENTIONS)

    def tag_text(self, text: str) -> list[TaggedMention]:
        """The mentions in one string, in order, with every sense's probability."""
        documents = Documents([text], self.vocabulary, [""])
        tagged = []
        for _, contexts, senses, tags in self._tag_terms(documents, self.matcher.find(documents.tokens)):
            for row in range(len(contexts)):
                best, confidence = senses[tags.sense[row]], float(tags.confidence[row])
                listed = tags.probabilities[row] * (1 - confidence if row in tags.unlisted else 1)
                probabilities = {sense.name: p for sense, p in zip(senses, listed.tolist(), strict=False)}
                start, end = int(contexts.mentions.start[row]), int(contexts.mentions.end[row])
                answer = best.sense_id, best.name, confidence, SOURCES[tags.source[row]]
                tagged.append(
                    TaggedMention(contexts.term, start, end, *answer, probabilities | {best.name: confidence})
                )
        return sorted(tagged, key=lambda mention: mention.start)
