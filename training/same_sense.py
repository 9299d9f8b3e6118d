"""Train the network that decides whether two clusters are one sense, and write its weights into the package.

    WSD_DATA=... python training/same_sense.py        (about a quarter of an hour on one core)

The first round merges by the true senses. Later rounds merge by the network so far, so that it learns from
the clusters that its own mistakes lead to. Run it again after any change to the views or the signals.
"""

import json
import os
from importlib.resources import files
from pathlib import Path
from typing import NamedTuple

import numpy as np
from pseudo_words import Source
from scipy.linalg import block_diag
from sklearn.neural_network import MLPClassifier

from wsd_core.features.occurrences import Occurrences
from wsd_core.features.views import Views, find_views
from wsd_core.features.words import used_columns
from wsd_core.methods.auto.induction import Induction
from wsd_core.methods.auto.same_sense import Clusters, Evidence, Judge, network
from wsd_core.methods.auto.similarity import one_hot

CORPORA = {
    "skewed": 12,
    "small": 4,
    "tiny": 3,
    "large": 4,
    "balanced": 4,
    "close": 6,
    "short": 4,
    "general": 6,
    "alone": 120,
}
ROUNDS, NETWORKS, COMPARED = 4, 3, 800

Pairs = tuple[np.ndarray, np.ndarray, np.ndarray]  # signals, whether one sense, weight
Layers = list[tuple[np.ndarray, np.ndarray]]


class Example(NamedTuple):
    views: Views
    senses: np.ndarray
    topic_slots: np.ndarray
    corpus_share: float


def make_examples(source: Source, rng: np.random.Generator) -> list[Example]:
    examples = []
    for kind, corpora in CORPORA.items():
        for contexts, senses in (
            term for seed in range(corpora) for term in source.terms(kind, "train", seed)
        ):
            rows, vocabulary = rng.permutation(len(senses))[:COMPARED], contexts.vocabulary
            words, adjacent, *dense = find_views(Occurrences(contexts)).take(rows)
            views = Views(used_columns(words)[0], used_columns(adjacent)[0], *dense)
            examples.append(
                Example(views, senses[rows], vocabulary.topic_slots, len(senses) / vocabulary.n_documents)
            )
    return examples


def pretend_definitions(senses: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Anchors as definitions would give them: some senses have none, and some have a synonym."""
    k = senses.max() + 1
    rates = rng.uniform(0.02, 0.7) * rng.uniform(0.5, 1.3, k) * (rng.random(k) < 0.7)
    synonym = rng.random(len(senses)) < rng.choice([0, 0.15, 0.4])
    anchors = np.where(rng.random(len(senses)) < rates[senses], senses + k * synonym, -1)
    anchors[np.bincount(anchors + 1)[anchors + 1] < 2] = -1
    return np.unique(np.r_[-1, anchors], return_inverse=True)[1][1:] - 1


def judged_pairs(example: Example, judge: Judge | None, rng: np.random.Generator) -> list[Pairs]:
    """A few of the pairs that induction weighs, above all those that it would merge last."""
    senses, seen, truth = example.senses, [], np.zeros(0, bool)
    anchors = pretend_definitions(senses, rng) if rng.random() < 0.3 else np.full(len(senses), -1)

    def watch(clusters: Clusters, one: np.ndarray, other: np.ndarray) -> None:
        nonlocal truth
        majority = (one_hot(clusters.of, len(clusters)).T @ one_hot(senses, senses.max() + 1)).argmax(axis=1)
        truth, signals, is_late = (
            majority[one] == majority[other],
            clusters.signals(one, other),
            len(clusters) <= 6,
        )
        kept = rng.random(len(one)) < (3 if is_late else 1) / len(one)
        if judge:
            kept[judge(signals).argmax()] = is_late or rng.random() < 0.4
        weight = np.sqrt(np.minimum(clusters.sizes[one], clusters.sizes[other]) / len(senses))
        seen.append((signals[kept], truth[kept], weight[kept]))

    def oracle(signals: np.ndarray) -> np.ndarray:
        return 8 * truth - 5 + signals[:, :4].mean(axis=1)

    evidence = Evidence(example.views, example.topic_slots, anchors >= 0, example.corpus_share)
    Induction(evidence, anchors, np.zeros((anchors.max() + 1,) * 2), judge or oracle, watch=watch).run(rng)
    return seen


def fit_layers(pairs: list[Pairs], n_networks: int) -> Layers:
    """Several networks side by side as one, whose output is the mean of theirs. It takes raw signals."""
    signals, same, weight = map(np.concatenate, zip(*pairs, strict=True))
    mean, spread = signals.mean(axis=0), signals.std(axis=0) + 1e-6
    fitted = [
        MLPClassifier(
            (32, 12), alpha=0.03, batch_size=512, learning_rate_init=0.002, max_iter=25, random_state=seed
        ).fit((signals - mean) / spread, same, sample_weight=weight / weight.mean())
        for seed in range(n_networks)
    ]
    weights, biases = (
        list(zip(*[getattr(net, name) for net in fitted], strict=True)) for name in ("coefs_", "intercepts_")
    )
    first = np.hstack(weights[0]) / spread[:, None]
    return [
        (first, np.concatenate(biases[0]) - mean @ first),
        (block_diag(*weights[1]), np.concatenate(biases[1])),
        (np.vstack(weights[2]) / n_networks, np.mean(biases[2], axis=0)),
    ]


def main() -> None:
    rng = np.random.default_rng(0)
    examples = make_examples(Source(Path(os.environ["WSD_DATA"])), rng)
    pairs, judge = list[Pairs](), None
    for number in range(ROUNDS):
        pairs += [
            found
            for example in examples[:: 1 if number else 4]
            for found in judged_pairs(example, judge, rng)
        ]
        judge = network(layers := fit_layers(pairs, NETWORKS if number == ROUNDS - 1 else 1))
        print(
            f"round {number + 1}: {sum(len(found[1]) for found in pairs):,} pairs of {len(examples):,} terms"
        )
    rounded = [[np.round(part.astype(float), 4).tolist() for part in layer] for layer in layers]
    Path(str(files("wsd_core.methods.auto") / "same_sense.json")).write_text(
        json.dumps(rounded, separators=(",", ":")) + "\n"
    )


if __name__ == "__main__":
    main()
