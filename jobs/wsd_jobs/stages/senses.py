"""The senses table: what the models say about each sense, with counts from the tagged mentions."""

from collections import Counter, defaultdict
from collections.abc import Mapping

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


def mention_counts(mentions: DataFrame) -> DataFrame:
    """`mentions` and `documents` by sense, form and year."""
    groups = mentions.groupBy("term", "sense_id", "sense", "form", "year")
    return groups.agg(F.count("*").alias("mentions"), F.count_if("first").alias("documents"))


def summed(counts: pa.Table, by: list[str]) -> pa.Table:
    sums = counts.group_by(by).aggregate([("mentions", "sum"), ("documents", "sum")])
    return sums.rename_columns({"mentions_sum": "mentions", "documents_sum": "documents"})


def by_year(counts: pa.Table) -> pa.Table:
    return summed(counts, ["sense_id", "year"]).drop_columns("documents").drop_null()


def senses_table(counts: pa.Table, models: Mapping[str, Model]) -> pa.Table:
    """By term, commonest sense first."""
    senses = {sense.sense_id: (term, sense) for term, model in models.items() for sense in model.senses}
    forms: dict[str, Counter[str]] = defaultdict(Counter)
    documents, totals = Counter[str](), Counter[str]()
    for row in summed(counts, ["term", "sense_id", "sense", "form"]).sort_by("form").to_pylist():
        if row["sense_id"] and row["sense_id"] not in senses:  # known only from documents that define it
            senses[row["sense_id"]] = (
                row["term"],
                Sense(row["sense_id"], row["sense"], long_forms=[row["sense"]]),
            )
        documents[row["sense_id"]] += row["documents"]
        forms[row["sense_id"]][row["form"]] += row["mentions"]
        totals[row["term"]] += row["mentions"]
    rows = [
        vars(sense)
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
