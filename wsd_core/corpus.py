"""A corpus in memory: the steps of the Spark job, on one machine."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import dataclass

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from sklearn.base import clone

from wsd_core.errors import InputError
from wsd_core.features.contexts import Contexts, Documents, document_ids
from wsd_core.features.vectors import MAX_DOCUMENTS, with_vectors
from wsd_core.features.vocabulary import build_vocabulary, count_words
from wsd_core.fitting import fit_term
from wsd_core.methods.base import Method, Supervision
from wsd_core.methods.registry import DEFAULT_METHOD, make_method
from wsd_core.models.model import Sense
from wsd_core.sampling import SAMPLE_SIZE, sample_ranks
from wsd_core.tagging import Tagger
from wsd_core.text.buffers import Texts, as_strings
from wsd_core.text.matching import Matcher, given_mentions
from wsd_core.text.terms import Seed, Term
from wsd_core.text.tokens import tokenize

Labels = Mapping[tuple[str, int], str]


@dataclass(frozen=True)
class Result:
    senses: list[Sense]
    mentions: pa.Table
    tagger: Tagger


class Corpus:
    """Texts with their word statistics, computed once for any number of terms."""

    def __init__(self, texts: Texts, ids: Texts | None = None, seed: int = 0) -> None:
        if isinstance(texts, str):
            raise TypeError("a corpus is a list of texts, not one string")
        texts, self.seed = as_strings(texts), seed
        ids = document_ids(ids, len(texts))
        if len(pc.unique(ids)) != len(texts):
            raise InputError("each text needs an id of its own")
        self.ranks = sample_ranks(ids, seed)
        vocabulary = build_vocabulary(count_words(tokenize(texts)), len(texts))
        self.vocabulary = with_vectors(vocabulary, texts.take(np.argsort(self.ranks)[:MAX_DOCUMENTS]), seed)
        self.documents = Documents(texts, self.vocabulary, ids)

    def contexts(self, term: str | Term) -> Contexts:
        """All the mentions of a term."""
        term = Term(term) if isinstance(term, str) else term
        return Contexts(term.name, self.documents, Matcher([term]).find(self.documents.tokens))

    def contexts_at(self, term: str, spans: Iterable[tuple[int, int, int]]) -> Contexts:
        """The mentions at these (position of the text, start, end), in that order once sorted."""
        doc, start, end = np.array(list(spans), np.int32).reshape(-1, 3).T
        lengths = np.r_[pc.utf8_length(self.documents.texts).fill_null(0), 0]
        for at in np.flatnonzero(
            (start < 0) | (start >= end) | (end > lengths[doc.clip(-1, len(lengths) - 1)])
        ):
            raise InputError(f"the span {start[at]}-{end[at]} is not within text {doc[at]}")
        mentions = given_mentions(self.documents.tokens, np.zeros_like(doc), doc, start, end)
        return Contexts(term, self.documents, mentions)

    def find_senses(
        self,
        term: str | Term,
        method: str | Method = DEFAULT_METHOD,
        senses: int | None = None,
        labels: Labels | None = None,
        seeds: Sequence[Seed] = (),
        sample_size: int = SAMPLE_SIZE,
    ) -> Result:
        """Fit a sample of the term's documents, and tag all. `labels` maps (doc_id, start) to a sense."""
        term = Term(term) if isinstance(term, str) else term
        if senses is not None and senses < 1:
            raise InputError(f"senses must be at least 1, not {senses}")
        estimator = make_method(method, seed=self.seed) if isinstance(method, str) else method
        if (senses := senses or term.senses) and "senses" in estimator.get_params():
            estimator = clone(estimator).set_params(senses=senses)
        contexts, models = self.contexts(term), {}
        if len(contexts) or labels:
            sample, supervision = self.sample(contexts, labels, seeds, sample_size)
            models[term.name] = fit_term(sample, estimator, supervision)
        tagger = Tagger(self.vocabulary, [term], models)
        mentions = pa.Table.from_batches([tagger.tag_mentions(self.documents, contexts.mentions)])
        return Result(models[term.name].senses if models else [], mentions, tagger)

    def fit(self, terms: Iterable[str | Term], method: str = DEFAULT_METHOD) -> Tagger:
        """A tagger for many terms, which are all found in one pass."""
        listed = [Term(term) if isinstance(term, str) else term for term in terms]
        mentions, models = Matcher(listed).find(self.documents.tokens), {}
        for _, contexts in self.documents.contexts(mentions, [term.name for term in listed]):
            sample, supervision = self.sample(contexts)
            senses = listed[contexts.mentions.term[0]].senses
            models[contexts.term] = fit_term(sample, make_method(method, senses, self.seed), supervision)
        return Tagger(self.vocabulary, listed, models)

    def sample(
        self,
        contexts: Contexts,
        labels: Labels | None = None,
        seeds: Sequence[Seed] = (),
        size: int = SAMPLE_SIZE,
    ) -> tuple[Contexts, Supervision]:
        """The sample and the labelled documents, in order of rank as in the Spark job."""
        mentions, labels = contexts.mentions, labels or {}
        spans = list(
            zip(self.documents.ids.take(mentions.doc).to_pylist(), mentions.start.tolist(), strict=True)
        )
        for doc_id, start in sorted(labels.keys() - set(spans)):
            raise InputError(f"a label is at {start} in document {doc_id!r}, where {contexts.term!r} isn't")
        ranks = self.ranks[mentions.doc]
        added = ranks > np.unique(ranks)[:size][-1]
        labelled = np.isin(mentions.doc, mentions.doc[[span in labels for span in spans]])
        rows = np.flatnonzero(~added | labelled)
        rows = rows[np.argsort(ranks[rows], kind="stable")]
        _, first, doc = np.unique(ranks[rows], return_index=True, return_inverse=True)
        kept = mentions.doc[rows[first]]
        documents = Documents(self.documents.texts.take(kept), self.vocabulary, self.documents.ids.take(kept))
        sample = given_mentions(
            documents.tokens, np.zeros_like(doc), doc, mentions.start[rows], mentions.end[rows]
        )
        supervision = Supervision.of([labels.get(spans[row]) for row in rows], seeds, added[rows])
        return Contexts(contexts.term, documents, sample), supervision


def find_senses(
    texts: Texts, term: str | Term, method: str | Method = DEFAULT_METHOD, senses: int | None = None
) -> Result:
    """The senses of one term in these texts. For several terms, or with labels, use `Corpus`."""
    return Corpus(texts).find_senses(term, method, senses)
