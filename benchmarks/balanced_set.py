"""Pseudo-words with two senses of 100 abstracts each, made from the abstracts under WSD_DATA.

Each stands for two subject words. Half of the pairs are drawn at random, and half are close in topic.
"""

import re
from collections.abc import Iterator
from typing import Literal

import numpy as np
import pandas as pd
from labelled_sets import LabelledTerms, data_folder, read_lines
from scipy.sparse import csc_array

from wsd_core import Corpus
from wsd_core.features.contexts import Documents
from wsd_core.features.vectors import unit_rows
from wsd_core.features.vocabulary import Vocabulary, build_vocabulary, count_words
from wsd_core.features.words import document_words
from wsd_core.text.buffers import as_strings
from wsd_core.text.tokens import tokenize

ABSTRACTS = 100
# A close partner is one of a word's nearest, but not the very nearest, which is often a synonym.
CLOSE = slice(2, 10)
STAND_IN = "zqxv"


def subject_stems(vocabulary: Vocabulary, words: csc_array, titles: list[str]) -> np.ndarray:
    """Stems of middling frequency that are in the title of 40% of the abstracts that have them."""
    documents = np.diff(words.indptr)
    in_titles = np.bincount(document_words(Documents(titles, vocabulary)).indices, minlength=len(documents))
    stems = np.flatnonzero((documents >= 2 * ABSTRACTS) & (documents <= 2000) & (in_titles > 0.4 * documents))
    return stems[[word.isalpha() and len(word) > 4 for word in vocabulary.spell_stems(stems)]]


def draw_pairs(words: csc_array, stems: np.ndarray) -> Iterator[dict[int, np.ndarray]]:
    """For each pair, its stems' abstracts. Random and close pairs alternate, and no stem is used twice."""
    rng, present = np.random.default_rng(0), (words[:, stems] > 0).astype(np.float32)
    profiles = (present.T @ words[:, :10_000]).toarray() / present.sum(axis=0)[:, None]
    profiles = unit_rows(profiles - profiles.mean(axis=0))
    nearest = np.argsort(-profiles @ profiles.T, axis=1)[:, 1:]
    has, free = present.T.toarray() > 0, np.ones(words.shape[0], bool)
    used: set[int] = set()
    for first in rng.permutation(len(stems)):
        partners = nearest[first, CLOSE] if len(used) % 4 else nearest[first]
        for second in rng.permutation(partners):
            pools = {
                a: np.flatnonzero(has[a] & ~has[b] & free) for a, b in ((first, second), (second, first))
            }
            if used.isdisjoint(pools) and min(map(len, pools.values())) >= ABSTRACTS:
                drawn = {stems[at]: rng.choice(pool, ABSTRACTS, replace=False) for at, pool in pools.items()}
                free[np.concatenate([*drawn.values()])] = False
                used.update(pools)
                yield drawn
                break


def disguise(texts: pd.Series, vocabulary: Vocabulary, stem: int) -> list[str]:
    forms = vocabulary.words.filter(vocabulary.stem == stem).to_pylist()
    pattern = re.compile(rf"(?<![^\W_])(?:{'|'.join(forms)})(?![^\W_])", re.IGNORECASE)
    return [pattern.sub(STAND_IN, text) for text in texts]


def load_balanced(half: Literal["tuning", "held-out"]) -> tuple[Corpus, LabelledTerms]:
    """Like `load_set`. The halves share no subject word and no abstract; odd terms are the close pairs."""
    files = sorted((data_folder() / "abstracts").glob("*.jsonl.gz"))
    abstracts = pd.concat(map(read_lines, files)).fillna({"title": ""}).drop_duplicates("text")
    texts = abstracts["title"] + "\n" + abstracts["text"]
    vocabulary = build_vocabulary(count_words(tokenize(as_strings(texts.tolist()))), len(texts))
    words = document_words(Documents(texts.tolist(), vocabulary)).tocsc()
    pairs = list(draw_pairs(words, subject_stems(vocabulary, words, abstracts["title"].tolist())))
    rows = [
        ("/".join(vocabulary.spell_stems(np.array([*pair]))), str(stem), text)
        for at, pair in enumerate(pairs)
        if at // 2 % 2 == (half == "held-out")
        for stem, drawn in pair.items()
        for text in disguise(texts.iloc[drawn], vocabulary, stem)
    ]
    # The order of the documents mustn't give the senses away.
    table = pd.DataFrame(rows, columns=["term", "sense", "text"]).sample(frac=1, random_state=0)
    corpus, terms = Corpus(table["text"].tolist()), []
    for term in dict.fromkeys(row[0] for row in rows):
        spans = [
            (int(doc), *match.span())
            for doc in np.flatnonzero(table["term"] == term)
            for match in re.finditer(STAND_IN, table["text"].iloc[doc])
        ]
        terms.append((corpus.contexts_at(term, spans), table["sense"].to_numpy(str)[[s[0] for s in spans]]))
    return corpus, terms
