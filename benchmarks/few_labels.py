"""The methods that take labels or seeds: `few_labels.py [speed] [seeds] [labels] [counts]`."""

import sys
import time
from pathlib import Path

import numpy as np
from labelled_sets import load_set
from threadpoolctl import threadpool_limits

from wsd_core import Seed
from wsd_core.evaluation.gold import LabelledTerm
from wsd_core.evaluation.results import Results
from wsd_core.evaluation.splits import Amount, Experiment, draw_split
from wsd_core.fitting import fit_term
from wsd_core.methods.base import Method, Supervision
from wsd_core.methods.kernels.diffusion import Diffusion
from wsd_core.methods.registry import make_method
from wsd_core.models.storage import pack_model

METHODS = {
    "dkpca": make_method("dkpca"),
    "kpca": make_method("kpca"),
    "svm": make_method("svm"),
    "svm, diffusion": make_method("svm", kernel="diffusion"),
    "naive-bayes": make_method("naive-bayes"),
    "yarowsky": make_method("yarowsky"),
    "cotrain": make_method("cotrain"),
}


def labelled_terms(name: str) -> list[LabelledTerm]:
    return [LabelledTerm(*term) for term in load_set(name)[1]]


def show(experiment: Experiment, methods: dict[str, Method]) -> None:
    overall = Results(experiment.trials(methods)).overall
    print(
        overall[["system", "labelled", "accuracy", "macro_f1", "one_sense"]].round(3).to_string(index=False)
    )


def speed() -> None:
    """DKPCA on all of `line`, against the literal version in the tests. Both use 32-bit floats."""
    sys.path.append(str(Path(__file__).parents[1] / "tests"))
    from dense_dkpca import dense_coordinates, dense_kernel

    contexts, gold = next(term for term in labelled_terms("senseval") if term.contexts.term == "line")
    y = Supervision.of([sense if at % 10 == 0 else None for at, sense in enumerate(gold.tolist())])
    method = make_method("dkpca").fit(contexts, y)  # The first fit loads compiled code.
    started = time.process_time()
    method.fit(contexts, y)
    fast = time.process_time() - started
    rate, found = Diffusion(method.words_, method.decay, method.steps).rate, method.pca_.eigenvalues_
    started = time.process_time()
    exact = dense_coordinates(dense_kernel(method.words_.toarray(), rate, method.steps), len(found))[0]
    dense = time.process_time() - started
    print(f"line, {method.words_.shape}: {fast:.2f} s; dense {dense:.1f} s; {dense / fast:.0f} times faster")
    print(f"{len(found)} dimensions; largest error in an eigenvalue {np.abs(found / exact - 1).max():.1%}")


def seeds() -> None:
    """Abbreviations, with each sense's long form as its only seed."""
    terms = labelled_terms("abbreviations")
    long_forms = {
        c.term: [Seed(sense, sense) for sense in sorted(set(gold.tolist()) - {""})] for c, gold in terms
    }
    plain = {"min_count": 0, "balance": 0}
    methods = {
        "yarowsky": make_method("yarowsky"),
        "yarowsky, not cautious": make_method("yarowsky", cautious=False),
        "yarowsky, plain counts": make_method("yarowsky", **plain),
        "cotrain": make_method("cotrain"),
        "cotrain, plain counts": make_method("cotrain", **plain),
    }
    show(Experiment(terms, [Amount(0)], splits=1, seeds=long_forms), methods)
    unseeded = {"yarowsky, from definitions": make_method("yarowsky", from_definitions=True)}
    show(Experiment(terms, [Amount(0)], splits=1), unseeded)


def labels() -> None:
    """One split with nine labels for each pseudo-word, and one with 10% of Senseval."""
    for name, amount in ("pseudowords", "9"), ("senseval", "10%"):
        terms = labelled_terms(name)
        print(f"{name}, {amount} labelled: accuracy, mean confidence, median KB a model")
        for title, method in METHODS.items():
            rows = []
            for term in terms:
                split = draw_split(term, Amount.parse(amount), Amount.parse("all"), [0, 0])
                y = Supervision.of(np.where(split.labelled, term.gold, None).tolist())
                model = fit_term(term.contexts, method, y)
                tags = model.tag(term.contexts.take(split.test))
                right = np.array(y.senses)[tags.sense] == term.gold[split.test]
                rows.append([right.mean(), tags.confidence.mean(), pack_model(model).nbytes / 1000])
            accuracy, confidence, sizes = np.transpose(rows)
            print(f"  {title:16}{accuracy.mean():.3f}  {confidence.mean():.3f}  {np.median(sizes):.0f}")


def counts() -> None:
    """DKPCA on Senseval with the paper's plain counts, binary co-occurrence and plain vote."""
    method = make_method("dkpca", features="bag of words", binary=True, sharpness=0)
    show(
        Experiment(labelled_terms("senseval"), [Amount(share, True) for share in (5, 10, 30)]),
        {"dkpca": method},
    )


if __name__ == "__main__":
    with threadpool_limits(1):
        for part in speed, seeds, labels, counts:
            if part.__name__ in sys.argv[1:] or not sys.argv[1:]:
                part()
