"""The accuracy of `auto`, through the library: WSD_DATA=... python benchmarks/auto.py [PART...]

Parts: sets, pseudo (the test half of the pseudo-words), growth, traps, labels, parts. By default, all.
"""

import re
import sys
from collections import Counter
from contextlib import ExitStack
from pathlib import Path
from unittest.mock import patch

import numpy as np
from labelled_sets import SETS, data_folder, load_set
from scipy.optimize import linear_sum_assignment
from sklearn.metrics import f1_score
from sklearn.metrics.cluster import contingency_matrix

from wsd_core import Corpus
from wsd_core.definitions.synonyms import word_agreement
from wsd_core.fitting import fit_term
from wsd_core.methods.auto import induction, method, similarity
from wsd_core.methods.auto.method import Auto
from wsd_core.methods.base import Supervision

sys.path.append(str(Path(__file__).parents[1] / "training"))
from pseudo_words import Source, read_abstracts


def matching(gold, found):
    """Each found sense's gold sense, one to one."""
    rows, columns = linear_sum_assignment(contingency_matrix(found, gold), maximize=True)
    return dict(zip(np.unique(found)[rows].tolist(), np.unique(gold)[columns].tolist(), strict=True))


def correct(gold, found):
    matched = matching(gold, found)
    return np.array([matched.get(sense) for sense in found.tolist()]) == gold


def calibration_error(confidence, right):
    bins = np.minimum(10 * confidence, 9).astype(int)
    return np.abs(np.bincount(bins, confidence - right)).sum() / len(right)


def induce(terms, given_k=False):
    accuracy, right_k, confidences, rights, named = [], [], [], [], []
    for contexts, gold in terms:
        scored = gold != ""
        model = fit_term(contexts, Auto(len(set(gold[scored])) if given_k else None))
        tags = model.tag(contexts)
        rights.append(correct(gold[scored], tags.sense[scored]))
        confidences.append(tags.confidence[scored])
        accuracy.append(rights[-1].mean())
        right_k.append(len(set(tags.sense[scored])) == len(set(gold[scored])))
        matched = matching(gold[scored], tags.sense[scored])
        named += [word_agreement(model.senses[found].name, name) == 1 for found, name in matched.items()]
    error = calibration_error(np.concatenate(confidences), np.concatenate(rights))
    return {"accuracy": np.mean(accuracy), "right k": np.mean(right_k), "ECE": error, "named": np.mean(named)}


def held_out(terms):
    """Accuracy on the fitted four fifths of each term's documents, and on the other fifth."""
    fitted, unseen = [], []
    for contexts, gold in terms:
        hits = {True: [], False: []}
        for fold in range(5):
            out, scored = contexts.discourse % 5 == fold, gold != ""
            found = fit_term(contexts.take(~out), Auto()).tag(contexts).sense
            right = correct(gold[scored], found[scored])
            for side in hits:
                hits[side] += right[out[scored] == side].tolist()
        fitted.append(np.mean(hits[False]))
        unseen.append(np.mean(hits[True]))
    return {"fitted": np.mean(fitted), "unseen": np.mean(unseen)}


def show(name, figures):
    print(f"{name:34}", "  ".join(f"{key} {value:.3f}" for key, value in figures.items()), flush=True)


def sets():
    for name in SETS:
        terms = load_set(name)[1]
        show(name, induce(terms) | held_out(terms))
        show(f"{name}, k given", induce(terms, given_k=True))


def made_up(source, kind):
    return [
        (contexts, gold.astype(str)) for seed in (0, 1) for contexts, gold in source.terms(kind, "test", seed)
    ]


def pseudo():
    source = Source(data_folder())
    for kind in ("skewed", "balanced", "close", "small", "large"):
        terms = made_up(source, kind)
        baseline = np.mean([max(Counter(gold).values()) / len(gold) for _, gold in terms])
        show(
            kind,
            {"one sense": baseline} | induce(terms) | {"k given": induce(terms, given_k=True)["accuracy"]},
        )
        if kind in ("balanced", "close"):
            show(f"{kind}, 5% labelled", with_labels(terms, 0.05, splits=1))


def growth():
    """The same terms with a tenth of their mentions, and with all."""
    terms = made_up(Source(data_folder()), "large")
    for step in (10, 1):
        rows = [np.sort(np.random.default_rng(0).permutation(len(gold))[::step]) for _, gold in terms]
        some = [(contexts.take(kept), gold[kept]) for (contexts, gold), kept in zip(terms, rows, strict=True)]
        extra = [len(fit_term(contexts, Auto()).senses) - len(set(gold)) for contexts, gold in some]
        show(
            f"1/{step} of the mentions",
            induce(some) | {"terms with too many senses": np.mean(np.array(extra) > 0)},
        )


def traps():
    texts = read_abstracts(data_folder())
    corpus = Corpus(texts)
    for term, before, wrong in (
        ("IV", r"(?i)\b(grades?|stages?|class|types?|group|phase) $", "intraven"),
        ("SEM", r"(±|\+/-) ?$", "microscop"),
    ):
        rows = corpus.find_senses(term).mentions.to_pylist()
        trapped = [row for row in rows if re.search(before, texts[int(row["doc_id"])][: row["start"]][-12:])]
        show(
            f"{term}, {len(trapped)} mentions",
            {"avoided": np.mean([wrong not in row["sense"] for row in trapped])},
        )


def with_labels(terms, share, splits=3):
    accuracy, macro = [], []
    for contexts, gold in terms:
        for split in range(splits):
            test = np.random.default_rng(split).permutation(len(gold)) >= round(share * len(gold))
            supervision = Supervision.of(np.where(test, None, gold).tolist())
            model = fit_term(contexts, Auto(), supervision)
            found = np.array([sense.name for sense in model.senses])[model.tag(contexts).sense]
            accuracy.append(np.mean(found[test] == gold[test]))
            macro.append(f1_score(gold[test], found[test], labels=np.unique(gold), average="macro"))
    return {"accuracy": np.mean(accuracy), "macro F1": np.mean(macro)}


def labels():
    terms = load_set("senseval")[1]
    for share in (0.05, 0.1, 0.3):
        for term in terms:
            show(f"{term[0].term}, {share:.0%} labelled", with_labels([term], share))


def parts():
    """Accuracy with one part taken out. The network isn't trained again, so a view's loss is overstated."""
    no_definitions = property(lambda self: np.full(len(self.mentioned), -1))
    no_slots = np.array([1, 0, 0.3, 0], np.float32)
    changes = {
        "nothing": [],
        "definitions": [patch.object(method.Occurrences, "definition", no_definitions)],
        "the network (merge on topic alone)": [
            patch(
                "wsd_core.methods.auto.senses.trained_judge",
                lambda: lambda signals: 20 * (signals[:, 2] - 0.25),
            )
        ],
        "reassignment": [patch.object(induction, "reassign", lambda _, clusters, *rest, **more: clusters)],
        "adjacent words and slots": [
            patch.object(module, name, no_slots)
            for module, name in (
                (similarity, "VIEW_WEIGHTS"),
                (method, "VIEW_WEIGHTS"),
                (induction, "FRAGMENT_WEIGHTS"),
            )
        ],
    }
    loaded = {name: load_set(name)[1] for name in SETS}
    for name, patches in changes.items():
        with ExitStack() as stack:
            for change in patches:
                stack.enter_context(change)
            show(
                f"without {name}", {set_name: induce(terms)["accuracy"] for set_name, terms in loaded.items()}
            )


if __name__ == "__main__":
    for part in (sets, pseudo, growth, traps, labels, parts):
        if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
            part()
