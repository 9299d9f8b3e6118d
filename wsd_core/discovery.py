"""Find the ambiguous terms of a corpus: abbreviations by their definitions, and words by their topics."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from typing import TYPE_CHECKING

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

from wsd_core.definitions.long_forms import group_long_forms, long_form_similarity
from wsd_core.definitions.mining import find_definitions
from wsd_core.features.contexts import Contexts
from wsd_core.features.vectors import topics, unit_rows
from wsd_core.features.words import weighted_words
from wsd_core.sampling import lowest_ranks
from wsd_core.text.buffers import Texts
from wsd_core.text.matching import Matcher
from wsd_core.text.terms import Term
from wsd_core.text.tokens import tokenize
from wsd_core.text.word_lists import STOP_WORDS

if TYPE_CHECKING:
    from wsd_core.corpus import Corpus

# No column is called `senses`: in a terms file, that would fix each term's number of senses.
RANKED = pa.schema({"term": pa.string(), "kind": pa.string(), "score": pa.float64(), "evidence": pa.string()})
PAIRS = pa.schema({"term": pa.string(), "long_form": pa.string(), "documents": pa.int64()})
ORDER = [("score", "descending"), ("term", "ascending")]

ABBREVIATIONS = 1000
MAX_LONG_FORMS = 200  # of one abbreviation, the commonest
RIVALS = 10  # A sense is compared with this many of the commonest.
SAME_SENSE = 0.6  # Long forms with more of their words in common may be one sense, so they don't compete.

WORD_SAMPLE = 20_000  # documents
CANDIDATE_WORDS = 3000
MIN_DOCUMENTS, MAX_DOCUMENTS = 30, 200  # of one word


def defined_pairs(texts: Texts) -> pa.Table:
    """In how many texts each abbreviation has each long form, as `PAIRS`. A plural counts as its singular."""
    found = find_definitions(texts)
    found = found.filter(pc.invert(found["needs_support"]))
    term = pc.replace_substring_regex(found["short_form"], r"^(.+[\p{Lu}\d])s$", r"\1")
    # A term with no capital would match in any case, and one such as "In" would match a common word.
    has_capital = pc.match_substring_regex(term, r"^\S*\p{Lu}\S*$")
    is_word = pc.is_in(term, pa.array([word.title() for word in STOP_WORDS]))
    usable = pc.and_(pc.and_not(has_capital, is_word), pc.greater(pc.utf8_length(term), 1))
    pairs = pa.table({"term": term, "long_form": found["long_form"], "doc": found["doc"]}).filter(usable)
    counted = pairs.group_by(["term", "long_form"], use_threads=False).aggregate([("doc", "count_distinct")])
    return counted.rename_columns({"doc_count_distinct": "documents"}).select(PAIRS.names)


def competing_senses(term: str, counts: Mapping[str, int]) -> list[tuple[str, int]]:
    """Each sense's commonest long form and its documents, commonest first, without near-synonyms."""
    counts = dict(sorted(counts.items(), key=lambda item: (-item[1], item[0]))[:MAX_LONG_FORMS])
    senses: list[tuple[str, int]] = []
    for forms in group_long_forms(term, counts):
        if all(long_form_similarity(forms[0], rival) < SAME_SENSE for rival, _ in senses[:RIVALS]):
            senses.append((forms[0], sum(counts[form] for form in forms)))
    return senses


def rank_abbreviations(pairs: pa.Table) -> pa.Table:
    """The abbreviations in `pairs` that have several senses, best first, as `RANKED`.

    The score counts the documents that the commonest sense would get wrong. Each sense's first document
    counts for little, because a definition that is seen once may be a slip.
    """
    counts: dict[str, Counter[str]] = defaultdict(Counter)
    for pair in pairs.to_pylist():
        counts[pair["term"]][pair["long_form"]] += pair["documents"]
    rows = []
    for term, forms in counts.items():
        if len(forms) > 1 and len(senses := competing_senses(term, forms)) > 1:
            score = sum(documents - 0.75 for _, documents in senses[1:])
            evidence = "; ".join(f"{form} ({documents})" for form, documents in senses[:5])
            rows.append({"term": term, "kind": "abbreviation", "score": score, "evidence": evidence})
    return pa.Table.from_pylist(rows, RANKED).sort_by(ORDER)


def rank_words(corpus: "Corpus") -> pa.Table:
    """The common lower-case words whose documents fall into two unlike topics, best first, as `RANKED`."""
    rows = []
    for contexts in _candidates(corpus):
        words = weighted_words(contexts)
        score, side = _two_topics(topics(words, corpus.vocabulary))
        if score > 0:
            contrast = np.argsort(words[side].mean(axis=0) - words[~side].mean(axis=0), kind="stable")
            ends = contrast[:-4:-1], contrast[:3]
            evidence = "; ".join(", ".join(corpus.vocabulary.spell_stems(end)) for end in ends)
            rows.append({"term": contexts.term, "kind": "word", "score": score, "evidence": evidence})
    return pa.Table.from_pylist(rows, RANKED).sort_by(ORDER)


def _candidates(corpus: "Corpus") -> Iterator[Contexts]:
    """For the commonest spelling of each common stem, one lower-case mention from each of a few documents."""
    vocabulary, documents = corpus.vocabulary, corpus.documents
    spelled = vocabulary.spell_stems(np.flatnonzero(vocabulary.stem_documents >= MIN_DOCUMENTS))
    words = [word for word in spelled if word.isalpha() and len(word) > 2][:CANDIDATE_WORDS]
    if not words:
        return
    mentions = Matcher([Term(word, case=True) for word in words]).find(documents.tokens)
    rows = np.unique(mentions.term.astype(np.int64) << 32 | mentions.doc, return_index=True)[1]
    rows = rows[lowest_ranks(mentions.term[rows], corpus.ranks[mentions.doc[rows]], MAX_DOCUMENTS)]
    for _, contexts in documents.contexts(mentions.take(np.sort(rows)), words):
        if len(contexts) >= MIN_DOCUMENTS:
            yield contexts


def _two_topics(points: np.ndarray) -> tuple[float, np.ndarray]:
    """Split by two-means. The score is how alike the looser half is, less how alike the halves are.

    A word that is used everywhere has two loose halves, and a word of one field has two alike.
    """
    centred = points - points.mean(axis=0)
    along = centred @ centred[0]
    for _ in range(6):
        along = centred @ unit_rows((along @ centred)[None])[0]
    side = along > 0
    for _ in range(5):
        centres = unit_rows(np.stack([side, ~side]) @ points)
        side = points @ (centres[0] - centres[1]) > 0
    sizes, sums = np.array([side.sum(), (~side).sum()]), np.stack([side, ~side]) @ points
    if sizes.min() < max(len(points) // 10, MIN_DOCUMENTS // 3):
        return 0, side
    within = ((sums**2).sum(axis=1) - sizes) / (sizes * (sizes - 1))
    between = sums[0] @ sums[1] / sizes.prod()
    return round(float(within.min() - 2 * max(between, 0)), 4), side


def count_mentions(matcher: Matcher, texts: Texts) -> pa.Table:
    """`term`, `mentions` and `documents`, for each of the matcher's terms."""
    found, n_terms = matcher.find(tokenize(texts)), len(matcher.terms)
    in_documents = np.unique(found.term.astype(np.int64) << 32 | found.doc) >> 32
    return pa.table(
        {
            "term": [term.name for term in matcher.terms],
            "mentions": np.bincount(found.term, minlength=n_terms),
            "documents": np.bincount(in_documents, minlength=n_terms),
        }
    )
