"""What Yarowsky's algorithm and co-training share: the start, the last list and the check for collapse."""

from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np

from wsd_core.definitions.long_forms import long_form_key
from wsd_core.features.contexts import Contexts
from wsd_core.features.words import used_columns
from wsd_core.methods.base import Method, Supervision
from wsd_core.methods.bootstrapping.rules import Criteria, Examples, count, induce, keep_seeds
from wsd_core.methods.bootstrapping.seeding import Start, first_labels
from wsd_core.methods.from_labels import confidence_scale, held_out_scores, require
from wsd_core.models.decision_list import DecisionList, collocations, first_wide_feature
from wsd_core.models.linear import Linear
from wsd_core.sampling import lowest_ranks

STORED_RULES = 4000
COLLAPSED_SHARE, COLLAPSED_MENTIONS = 0.99, 5  # of those that no seed decided


class Problem(NamedTuple):
    examples: Examples  # the mentions
    is_wide: np.ndarray  # by feature: a word of the wider context, not an adjacent one
    discourse: np.ndarray


def discourse_majority(discourse: np.ndarray, labels: np.ndarray) -> np.ndarray:
    """Each mention takes the sense of over half its document's labelled mentions, or else none."""
    votes = np.zeros((labels.max() + 2, discourse[-1] + 1))
    np.add.at(votes, (labels, discourse), labels >= 0)
    return np.where(2 * votes.max(axis=0) > votes.sum(axis=0), votes.argmax(axis=0), -1)[discourse]


def _last_list(
    examples: Examples,
    labels: np.ndarray,
    columns: np.ndarray,
    balance: float,
    cues: tuple[np.ndarray, np.ndarray],
) -> DecisionList:
    """Learnt with no threshold. `cues` is features and their counts, which the sample may lack."""
    features, place = np.unique(np.r_[columns, cues[0]], return_inverse=True)
    counts = np.zeros((len(features), examples.n_labels))
    np.add.at(counts, place, np.vstack([count(examples, labels, balance), cues[1]]))
    rules = induce(counts)
    rules = rules.take(rules.strength > 0.5)  # A weaker one is more often wrong than right.
    rules = rules.take(np.sort(lowest_ranks(rules.label, -rules.strength, STORED_RULES // examples.n_labels)))
    sizes = np.bincount(labels + 1, examples.weights, examples.n_labels + 1)[1:] + 1
    stored = features[rules.feature].astype(np.int32), rules.label.astype(np.int16)
    return DecisionList(*stored, rules.strength.astype(np.float32), sizes / sizes.sum())


def _notes(names: list[str], seeds: np.ndarray, answers: np.ndarray) -> list[str]:
    if len(names) == 1:
        return ["only one sense is known, so every mention gets it"]
    notes = [f"no mention matches the seeds of {name!r}" for at, name in enumerate(names) if at not in seeds]
    sizes = np.bincount(answers[seeds < 0], minlength=1)
    if sizes.sum() >= COLLAPSED_MENTIONS and sizes.max() >= COLLAPSED_SHARE * sizes.sum():
        notes.append(
            f"bootstrapping collapsed to one sense: {names[sizes.argmax()]!r} took {sizes.max():,} of the "
            f"{sizes.sum():,} unseeded mentions; if others are in use, give them more seeds or labels"
        )
    return notes


class Bootstrapping(Method):
    """With `from_definitions`, a long form that no seed or label accounts for is a sense of its own."""

    uses_supervision = True
    threshold: float
    min_count: float
    balance: float
    discourse: str
    from_definitions: bool

    @property
    def needs(self) -> str:  # type: ignore[override]
        return "nothing" if self.from_definitions else "seeds or labels"

    @property
    def criteria(self) -> Criteria:
        return Criteria(self.threshold, self.min_count, self.balance)

    def check_settings(self) -> None:
        require("threshold", self.threshold, 0.5 <= self.threshold < 1, "at least 0.5 and below 1")
        require("min_count", self.min_count, self.min_count >= 0, "at least 0")
        require("balance", self.balance, 0 <= self.balance <= 1, "from 0 to 1")

    def grow(self, problem: Problem, seeds: np.ndarray) -> np.ndarray:
        """Each mention's sense, or -1. The seeded ones keep theirs."""
        raise NotImplementedError

    def _learn(self, contexts: Contexts, start: Start) -> DecisionList:
        features, columns = used_columns(collocations(contexts))
        # A document counts once, or its words would seem sure signs just because it repeats the term.
        weights = 1 / np.diff(contexts.discourse_starts)[contexts.discourse]
        examples = Examples(features, weights, len(start.long_forms))
        # A feature of one document spreads nothing, and would only confirm that document's label for ever.
        shared, wide = features.T @ weights > 1.001, first_wide_feature(contexts.vocabulary)
        problem = Problem(
            examples._replace(features=features[:, shared]), columns[shared] >= wide, contexts.discourse
        )
        stems = np.flatnonzero(start.cues.any(axis=1))

        def bootstrap(seeds: np.ndarray) -> DecisionList:
            return _last_list(
                examples, self.grow(problem, seeds), columns, self.balance, (wide + stems, start.cues[stems])
            )

        # A list is sure of the labels that it gave itself, so its confidence is scaled on hidden seeds.
        seeded = np.flatnonzero(start.labels >= 0)
        seeded = seeded[np.unique(contexts.discourse[seeded], return_index=True)[1]]

        def evidence_when_hidden(_: np.ndarray, held: np.ndarray) -> np.ndarray:
            hidden = np.isin(contexts.discourse, contexts.discourse[seeded[held]])
            return bootstrap(np.where(hidden, -1, start.labels)).evidence(contexts)[seeded[held]]

        scale = confidence_scale(*held_out_scores(start.labels[seeded], evidence_when_hidden), usual=0.5)
        long_forms = {long_form_key(form): at for at, forms in enumerate(start.long_forms) for form in forms}
        return replace(
            bootstrap(start.labels),
            scale=scale,
            long_forms=long_forms,
            by_discourse=self.discourse != "never",
        )

    def fit(self, contexts: Contexts, y: Supervision | None = None) -> Self:
        self.check_settings()
        y = y or Supervision([], np.full(len(contexts), -1))
        start = first_labels(contexts, y, self.from_definitions)
        self.long_forms_, self.labels_, self.confidence_ = start.long_forms, None, None
        names = [*y.senses, *(forms[0] for forms in start.long_forms[len(y.senses) :])]
        if not names:
            self.classifier_ = Linear.constant(np.ones(1))
            self.notes_ = ["no seeds, labels or definitions to start from, so it has one sense"]
            return self
        self.classifier_ = self._learn(contexts, start)
        probabilities = self.predict_proba(contexts)
        self.notes_ = _notes(names, start.labels, probabilities.argmax(axis=1))
        if self.discourse != "never":  # The rest of a labelled document follows its labels.
            self.labels_ = keep_seeds(y.labels, discourse_majority(contexts.discourse, y.labels))
            self.confidence_ = np.maximum(
                probabilities[np.arange(len(contexts)), self.labels_], self.threshold
            )
        return self

    def fit_predict(self, contexts: Contexts, y: Supervision | None = None) -> np.ndarray:
        predicted = self.fit(contexts, y).predict(contexts)
        return predicted if self.labels_ is None else keep_seeds(self.labels_, predicted)
