"""Made-up ambiguous terms with known senses: each stands for some real words of real abstracts.

The real words are split into a training half and a test half, and those of the scored set are in neither.
"""

import gzip
import json
import re
import zlib
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

import numpy as np
from scipy.sparse import csr_array

from wsd_core import Corpus
from wsd_core.features.contexts import Contexts
from wsd_core.features.vectors import unit_rows

AFTER_A_NOUN = [".", ",", "(", "in", "and", "was", "were", "is", "are", "with", "of"]


class Kind(NamedTuple):
    terms: int
    documents: tuple[int, int]  # the range of a term's number of documents
    shares: list[tuple[int, ...]]
    close: bool = False  # the words of a term are near in topic
    short: bool = False  # a document is cut down to the sentences around its mention
    general: bool = False  # the words are any common ones, verbs and adjectives too


SKEWED = [(1,), (1,), (1,), (1, 1), (7, 3), (8, 2), (9, 1), (19, 1), (6, 3, 1), (16, 3, 1), (9, 6, 3, 2)]
KINDS = {
    "skewed": Kind(45, (200, 400), SKEWED),
    "small": Kind(70, (25, 150), SKEWED),
    "tiny": Kind(70, (4, 25), SKEWED),
    "large": Kind(12, (800, 2000), SKEWED),
    "balanced": Kind(60, (150, 220), [(1, 1)] * 6 + [(1, 1, 1)]),
    "close": Kind(60, (150, 220), [(1, 1)] * 6 + [(1, 1, 1)], close=True),
    "short": Kind(25, (100, 1000), SKEWED, short=True),
    "general": Kind(25, (300, 1000), SKEWED, short=True, general=True),
    "alone": Kind(1, (40, 500), SKEWED),  # a corpus of just one term's documents
}


def read_abstracts(data: Path) -> list[str]:
    packed = [file.read_bytes() for file in sorted(data.glob("abstracts/*.jsonl.gz"))]
    rows = [json.loads(line) for content in packed for line in gzip.decompress(content).splitlines()]
    return ["\n".join(filter(None, (row.get("title"), row["text"]))) for row in rows]


class Source:
    """The abstracts, and their topical nouns: words that recur within a document and often end a phrase."""

    def __init__(self, data: Path) -> None:
        self.texts = read_abstracts(data)
        corpus = Corpus(self.texts)
        vocabulary, words = corpus.vocabulary, corpus.documents.words
        self.words = vocabulary.words.to_pylist()
        uses = np.bincount(words, minlength=len(self.words))
        ends_phrase = np.isin(words[1:], [self.words.index(word) for word in AFTER_A_NOUN])
        ending = np.bincount(words[:-1], ends_phrase, len(self.words))
        rows = np.ones(len(words), bool), words, corpus.documents.tokens.offsets
        self.index = csr_array(rows, shape=(len(self.texts), len(self.words))).tocsc()
        self.index.sum_duplicates()
        self.frequency = np.diff(self.index.indptr)
        scored = {json.loads(line)["sense"] for line in (data / "sets/pseudowords/gold.jsonl").open()}
        topical = (self.frequency >= 90) & (self.frequency < 4000) & (uses > 1.6 * self.frequency)
        usable = [bool(re.fullmatch(r"[a-z]{5,}", word)) and word not in scored for word in self.words]
        self.general = np.flatnonzero(usable & (vocabulary.stem >= 0) & (self.frequency >= 400))
        nouns = np.flatnonzero(usable & (vocabulary.stem >= 0) & topical & (ending > 0.33 * uses))
        self.nouns = [word for word in nouns if not self.words[word].endswith(("ed", "ly"))]
        self.stem, self.vectors = vocabulary.stem, unit_rows(vocabulary.vectors)

    def _documents(self, word: int) -> np.ndarray:
        return self.index.indices[self.index.indptr[word] : self.index.indptr[word + 1]]

    def _choose(
        self, nouns: np.ndarray, sizes: np.ndarray, close: bool, rng: np.random.Generator
    ) -> list[int]:
        chosen: list[int] = []
        for size in sizes:
            pool = nouns[self.frequency[nouns] >= min(1.2 * size, 1000)]
            pool = pool[[all(self.words[w][:5] != self.words[c][:5] for c in chosen) for w in pool]]
            if close and chosen:
                pool = pool[
                    np.argsort(-self.vectors[self.stem[pool]] @ self.vectors[self.stem[chosen[0]]])[:15]
                ]
            chosen.append(int(rng.choice(pool)))
        return chosen

    def terms(self, kind: str, half: str, seed: int) -> Iterator[tuple[Contexts, np.ndarray]]:
        """One corpus of made-up terms: each one's contexts, one mention a document, and their senses."""
        rng, plan = np.random.default_rng([seed, zlib.crc32(kind.encode())]), KINDS[kind]
        nouns = np.array(
            [
                w
                for w in (self.general if plan.general else self.nouns)
                if zlib.crc32(self.words[w][:5].encode()) % 2 == (half == "test")
            ]
        )
        texts: list[str] = []
        terms = []
        for number in range(plan.terms):
            name, shares = f"zq{number}x", np.array(plan.shares[rng.integers(len(plan.shares))])
            sizes = np.maximum(shares * rng.integers(*plan.documents) // shares.sum(), 3)
            words = self._choose(nouns, sizes, plan.close, rng)
            found, times = np.unique(np.concatenate(list(map(self._documents, words))), return_counts=True)
            spans, senses = [], []
            for sense, (word, size) in enumerate(zip(words, sizes, strict=True)):
                pattern = re.compile(rf"\b{self.words[word]}\b", re.IGNORECASE)
                for doc in rng.permutation(np.intersect1d(self._documents(word), found[times == 1]))[:size]:
                    text = pattern.sub(name, self.texts[doc])
                    if starts := [match.start() for match in re.finditer(name, text)]:
                        start = int(rng.choice(starts))
                        if plan.short:
                            head = text.rfind(". ", 0, max(start - int(rng.integers(120)), 0)) + 1
                            text, start = text[head : (text + ". ").find(". ", start) + 1], start - head
                        spans.append((len(texts), start, start + len(name)))
                        senses.append(sense)
                        texts.append(text)
            terms.append((name, spans, np.array(senses)))
        corpus = Corpus(texts)
        return ((corpus.contexts_at(name, spans), senses) for name, spans, senses in terms)
