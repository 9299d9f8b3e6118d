"""Labels from `wsd review` against random ones: WSD_DATA=... python benchmarks/review.py [SET] [SEEDS]"""

import sys
from dataclasses import asdict
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pyarrow as pa
import pyarrow.parquet as pq
from labelled_sets import load_set

from wsd_core import Tagger, Term
from wsd_core.features.contexts import Contexts
from wsd_core.fitting import fit_term
from wsd_core.methods.base import Supervision
from wsd_core.methods.registry import make_method
from wsd_core.models.model import Model
from wsd_core.results.review import review
from wsd_core.results.run import Run
from wsd_core.sampling import SAMPLE_SIZE

LABELS = 50
NONE = np.zeros(0, np.int64)


def fit(contexts: Contexts, gold: np.ndarray, labelled: np.ndarray, seed: int) -> Model:
    """As a run does: on a sample of the documents, and those with labels."""
    sampled = np.random.default_rng(seed).permutation(contexts.n_discourses)[contexts.discourse] < SAMPLE_SIZE
    rows = np.flatnonzero(sampled | np.isin(contexts.discourse, contexts.discourse[labelled]))
    labels = [str(gold[row]) if row in labelled else None for row in rows]
    supervision = Supervision.of(labels, added=~sampled[rows])
    return fit_term(contexts.take(rows), make_method("auto", None, seed), supervision)


def reviewed(contexts: Contexts, gold: np.ndarray, model: Model, n: int) -> np.ndarray:
    """The mentions in the sheet that `review` makes from an output folder with this model's tags."""
    documents = contexts.documents
    tagger = Tagger(contexts.vocabulary, [Term(contexts.term)], {contexts.term: model})
    mentions = pa.table(tagger.tag_mentions(documents, contexts.mentions))
    tables = {
        "documents": pa.table({"doc_id": documents.ids, "text": documents.texts}),
        "mentions": mentions.filter(gold != ""),
        "senses": pa.Table.from_pylist([asdict(sense) | {"term": contexts.term} for sense in model.senses]),
    }
    with TemporaryDirectory() as folder:
        tagger.save(Path(folder, "models"))
        for name, table in tables.items():
            Path(folder, name).mkdir()
            pq.write_table(table, Path(folder, name, "part.parquet"))
        sheet = pa.concat_tables(review(Run(Path(folder)), per_term=n))
    numbered = mentions.append_column("row", pa.array(np.arange(len(mentions))))
    return np.sort(numbered.join(sheet, ["doc_id", "start"], join_type="left semi")["row"].to_numpy())


def accuracies(contexts: Contexts, gold: np.ndarray, seed: int) -> list[float]:
    """With random labels, one review and two. All are scored on the mentions that none of them labelled."""
    unlabelled = fit(contexts, gold, NONE, seed)
    halfway = fit(contexts, gold, reviewed(contexts, gold, unlabelled, LABELS // 2), seed)
    choices = [
        np.random.default_rng([seed, 1]).choice(np.flatnonzero(gold != ""), LABELS, replace=False),
        reviewed(contexts, gold, unlabelled, LABELS),
        reviewed(contexts, gold, halfway, LABELS // 2),
    ]
    scored = np.setdiff1d(np.flatnonzero(gold != ""), np.concatenate(choices))
    scores = []
    for labelled in choices:
        assert len(labelled) == LABELS
        model = fit(contexts, gold, labelled, seed)
        names = np.array([sense.name for sense in model.senses])[model.tag(contexts).sense]
        scores.append(100 * np.mean(names[scored] == gold[scored]))
    return scores


def main(name: str = "senseval", seeds: str = "5") -> None:
    print(f"{'':12}{'random':>12}{'one review':>12}{'two of half':>12}")
    means = []
    for contexts, gold in load_set(name)[1]:
        if np.count_nonzero(gold != "") >= 4 * LABELS and len(set(gold) - {""}) > 1:
            means.append(np.mean([accuracies(contexts, gold, seed) for seed in range(int(seeds))], axis=0))
            print(f"{contexts.term:12}" + "".join(f"{mean:12.1f}" for mean in means[-1]), flush=True)
    print(f"{'mean':12}" + "".join(f"{mean:12.1f}" for mean in np.mean(means, axis=0)))


if __name__ == "__main__":
    main(*sys.argv[1:])
