"""Describe each sense to a person: a name, keywords and typical examples."""

from collections.abc import Sequence

import numpy as np
from scipy.sparse import csr_array

from wsd_core.features.adjacent import neighbours
from wsd_core.features.contexts import Contexts
from wsd_core.features.vocabulary import RESERVED
from wsd_core.features.words import used_columns, weighted_words

N_KEYWORDS, N_EXAMPLES, EXAMPLE_REACH = 10, 5, 100
PHRASE_SHARE = 0.15  # of a sense's documents, for an adjacent word to name it


def _keywords(sums: np.ndarray, sizes: np.ndarray, sense: int) -> np.ndarray:
    """The columns that weigh more in this sense's documents than in the others."""
    elsewhere = (sums.sum(axis=1) - sums[:, sense]) / max(sizes.sum() - sizes[sense], 1)
    excess = sums[:, sense] / max(sizes[sense], 1) - elsewhere
    best = np.argsort(-excess, kind="stable")[:N_KEYWORDS]
    return best[excess[best] > 0]


def snippet(text: str, start: int, end: int, reach: int = EXAMPLE_REACH) -> str:
    """A mention, in square brackets, with the whole words around it."""
    before, after = text[max(start - reach, 0) : start], text[end : end + reach]
    if start > reach:
        before = "…" + before.partition(" ")[2]
    if end + reach < len(text):
        after = after.rpartition(" ")[0] + "…"
    return " ".join(f"{before}[{text[start:end]}]{after}".split())


def _example(contexts: Contexts, row: int) -> dict[str, str]:
    documents, mentions = contexts.documents, contexts.mentions
    text = documents.texts[mentions.doc[row]].as_py()
    doc_id = documents.ids[mentions.doc[row]].as_py()
    return {"doc_id": doc_id, "text": snippet(text, mentions.start[row], mentions.end[row])}


def _phrase(contexts: Contexts, beside: np.ndarray, members: np.ndarray) -> str | None:
    """The term with the adjacent content word that marks most of the sense's documents, if one does."""
    vocabulary, best, phrase = contexts.vocabulary, 0.0, None
    n_documents = len(np.unique(contexts.discourse[members]))
    for side, pattern in enumerate(("{word} {term}", "{term} {word}")):
        telling = (vocabulary.stem[beside[:, side]] >= 0) & (beside[:, side] >= len(RESERVED))
        pairs = np.unique((beside[:, side].astype(np.int64) << 32 | contexts.discourse)[members & telling])
        words, counts = np.unique(pairs >> 32, return_counts=True)
        if len(words) and (count := counts.max()) > max(best, PHRASE_SHARE * n_documents, 1):
            has_word = beside[:, side] == (word := words[counts.argmax()])
            if members[has_word].mean() > 0.7:
                best, phrase = count, pattern.format(word=vocabulary.words[word].as_py(), term=contexts.term)
    return phrase


def describe(
    contexts: Contexts, senses: np.ndarray, names: Sequence[str | None]
) -> list[tuple[str, list[str], list[dict[str, str]]]]:
    """Each sense's name, keywords and examples. `senses` is by mention; a name that is given stays."""
    words, stems = used_columns(weighted_words(contexts))
    shape = contexts.n_discourses, len(names)
    membership = csr_array((np.ones(len(senses), bool), (contexts.discourse, senses)), shape=shape).toarray()
    sums, sizes = words.T @ membership.astype(np.float32), membership.sum(axis=0)
    typicality, beside = words @ sums, neighbours(contexts)
    described, taken = [], set(names)
    for sense, name in enumerate(names):
        keywords = contexts.vocabulary.spell_stems(stems[_keywords(sums, sizes, sense)])
        rows = np.flatnonzero(senses == sense)
        rows = rows[np.unique(contexts.discourse[rows], return_index=True)[1]]
        rows = rows[np.argsort(-typicality[contexts.discourse[rows], sense], kind="stable")[:N_EXAMPLES]]
        if name is None:
            topic = f"{contexts.term} ({', '.join(keywords[:3])})" if keywords else contexts.term
            choices = _phrase(contexts, beside, senses == sense), topic, f"{topic} {sense + 1}"
            name = next(choice for choice in choices if choice and choice not in taken)
            taken.add(name)
        described.append((name, keywords, [_example(contexts, row) for row in rows.tolist()]))
    return described
