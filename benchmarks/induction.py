"""Accuracy, time and memory of the induction methods: WSD_DATA=... python benchmarks/induction.py"""

import argparse
import resource
import sys
import time
from concurrent.futures import ProcessPoolExecutor
from multiprocessing import get_context

import numpy as np
from balanced_set import STAND_IN, load_balanced
from labelled_sets import SETS, LabelledTerms, load_set
from threadpoolctl import threadpool_limits

from wsd_core import Corpus, Term
from wsd_core.evaluation.scores import matched_accuracy
from wsd_core.features.contexts import Contexts, Documents
from wsd_core.features.vocabulary import Vocabulary
from wsd_core.fitting import fit_term
from wsd_core.methods.registry import METHODS, make_method, method_class
from wsd_core.sampling import SAMPLE_SIZE
from wsd_core.text.matching import Matcher


def accuracy(name: str, terms: LabelledTerms, given: bool) -> float:
    scores = []
    for contexts, gold in terms:
        scored = gold != ""
        method = make_method(name, len(set(gold[scored])) if given else None)
        scores.append(matched_accuracy(gold[scored], method.fit_predict(contexts)[scored]))
    return float(np.mean(scores))


def set_cell(name: str, terms: LabelledTerms) -> str:
    given = accuracy(name, terms, given=True)
    start = time.process_time()
    chosen = accuracy(name, terms, given=False)
    return f"{given:.3f} / {chosen:.3f}, {time.process_time() - start:.1f} s"


def fit_cost(name: str, texts: list[str], vocabulary: Vocabulary) -> str:
    """CPU time of the slower fit, with 8 senses asked for or none, and this process's peak memory."""
    documents = Documents(texts, vocabulary)
    contexts = Contexts(STAND_IN, documents, Matcher([Term(STAND_IN)]).find(documents.tokens))
    seconds = []
    with threadpool_limits(1):
        fit_term(contexts.take(np.arange(200)), make_method(name, 2))  # loads the compiled code
        for senses in (8, None):
            start = time.process_time()
            fit_term(contexts, make_method(name, senses))
            seconds.append(time.process_time() - start)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    return f"{max(seconds):.2f} s, {peak / 1e6:.0f} MB"


def cost_cell(name: str, balanced: Corpus, size: int) -> str:
    """All the balanced pseudo-words as one term: a costly case, for it has dozens of senses."""
    texts = balanced.documents.texts.take(np.arange(size) % len(balanced.documents.texts)).to_pylist()
    # A child of the fork server inherits none of this process's memory.
    with ProcessPoolExecutor(1, get_context("forkserver")) as fresh:
        return fresh.submit(fit_cost, name, texts, balanced.vocabulary).result()


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("methods", nargs="*", help="default: all that need nothing")
    parser.add_argument("--half", choices=["held-out", "tuning"], default="held-out")
    parser.add_argument("--sample-size", type=int, default=SAMPLE_SIZE)
    options = parser.parse_args()
    names = options.methods or [name for name in METHODS if method_class(name).needs == "nothing"]
    with threadpool_limits(1):
        corpus, balanced = load_balanced(options.half)
        sets = {"balanced": balanced} | {name: load_set(name)[1] for name in SETS}
        print("Accuracy with k given / with k chosen, and the CPU time of the latter.\n")
        headings = [f"{name} ({len(terms)} terms)" for name, terms in sets.items()]
        print("| Method |", " | ".join(headings), f"| A term of {options.sample_size:,} abstracts |")
        print("|---" * (len(sets) + 2) + "|")
        for name in names:
            cells = [set_cell(name, terms) for terms in sets.values()]
            cells.append(cost_cell(name, corpus, options.sample_size))
            print(f"| `{name}` |", " | ".join(cells), "|", flush=True)


if __name__ == "__main__":
    main()
