"""The senses table: what the models say about each sense, with counts from the tagged mentions."""

from collections import Counter, defaultdict
from collections.abc import Mapping
from dataclasses import asdict

import pyarrow as pa
from pyspark.sql import DataFrame
from pyspark.sql import functions as F

from wsd_core.models.model import Model, Sense

SENSES = pa.schema(
    {
        "term": pa.string(),
        "sense_id": pa.string(),
        "sense": pa.string(),
        "mentions": pa.int64(),
        "documents": pa.int64(),
        "share": pa.float64(),
        "unreliable": pa.bool_(),
        "forms": pa.list_(pa.string()),
        "long_forms": pa.list_(pa.string()),
        "keywords": pa.list_(pa.string()),
        "examples": pa.list_(pa.struct({"doc_id": pa.string(), "text": pa.string()})),
        "concept": pa.string(),
        "estimated_accuracy": pa.float64(),
    }
)
RELIABLE_DOCUMENTS = 30  # The SENSATIONAL paper found senses with fewer unreliable.
MAX_FORMS = 20


def sense_counts(mentions: DataFrame) -> DataFrame:
    """Mentions for each sense and form, and on a row with a null form, the sense's documents."""
    sense = ["term", "sense_id", "sense"]
    by_form = mentions.groupBy(*sense, "form").agg(F.count("*").alias("n"))
    documents = mentions.groupBy(*sense).agg(F.count_distinct("doc_id").alias("n"))
    return by_form.unionByName(documents, allowMissingColumns=True)


def senses_table(counts: pa.Table, models: Mapping[str, Model]) -> pa.Table:
    """By term, commonest sense first."""
    senses = {sense.sense_id: (term, sense) for term, model in models.items() for sense in model.senses}
    forms: dict[str, Counter[str]] = defaultdict(Counter)
    documents, totals = Counter[str](), Counter[str]()
    for row in counts.sort_by("form").to_pylist():
        if row["sense_id"] and row["sense_id"] not in senses:  # known only from documents that define it
            senses[row["sense_id"]] = (
                row["term"],
                Sense(row["sense_id"], row["sense"], long_forms=[row["sense"]]),
            )
        if row["form"] is None:
            documents[row["sense_id"]] = row["n"]
        else:
            forms[row["sense_id"]][row["form"]] = row["n"]
            totals[row["term"]] += row["n"]
    rows = [
        asdict(sense)
        | {
            "term": term,
            "sense": sense.name,
            "mentions": forms[sense.sense_id].total(),
            "documents": documents[sense.sense_id],
            "share": forms[sense.sense_id].total() / max(totals[term], 1),
            "unreliable": documents[sense.sense_id] < RELIABLE_DOCUMENTS,
            "forms": [form for form, _ in forms[sense.sense_id].most_common(MAX_FORMS)],
        }
        for term, sense in senses.values()
    ]
    order = [("term", "ascending"), ("mentions", "descending"), ("sense_id", "ascending")]
    return pa.Table.from_pylist(rows, SENSES).sort_by(order)
