"""Output folders made without Spark, by the slow and obvious route."""

from collections import Counter
from dataclasses import asdict
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq

from wsd_core import Corpus, Tagger, Term
from wsd_core.reading.corpus import read_records
from wsd_core.report.entries import term_entries
from wsd_core.report.files import write_report

SAMPLE = Path(__file__).parents[1] / "sample"
DOCUMENTS = pa.schema({"doc_id": pa.string(), "text": pa.string(), "year": pa.int32()})


def sample_documents():
    with (SAMPLE / "citations.xml").open("rb") as stream:
        last = {
            row["doc_id"]: row for batch in read_records("citations.xml", stream) for row in batch.to_pylist()
        }
    return pa.Table.from_pylist([row for row in last.values() if not row["skipped"]], DOCUMENTS)


def plain_senses(mentions, models):
    rows = []
    for term, model in models.items():
        of_term = [mention for mention in mentions.to_pylist() if mention["term"] == term]
        for sense in model.senses:
            own = [mention for mention in of_term if mention["sense_id"] == sense.sense_id]
            documents = len({mention["doc_id"] for mention in own})
            rows.append(
                asdict(sense)
                | {"term": term, "sense": sense.name, "mentions": len(own), "documents": documents}
                | {"share": len(own) / len(of_term), "unreliable": documents < 30}
                | {"forms": sorted({mention["form"] for mention in own})}
            )
    return pa.Table.from_pylist(rows).drop_columns("name")


def plain_years(mentions, documents):
    year = {row["doc_id"]: row["year"] for row in documents.to_pylist()}
    counts = Counter((row["sense_id"], year[row["doc_id"]]) for row in mentions.to_pylist())
    rows = [{"sense_id": sense, "year": year, "mentions": n} for (sense, year), n in counts.items() if year]
    return pa.Table.from_pylist(rows, pa.schema({"sense_id": "string", "year": "int32", "mentions": "int64"}))


def write_tables(folder, rows_a_group=16, **tables):
    """Each table in two parts of several row groups."""
    for name, table in tables.items():
        (folder / name).mkdir(parents=True)
        for at, part in enumerate([table[: len(table) // 2], table[len(table) // 2 :]]):
            pq.write_table(part, folder / name / f"part-{at}.parquet", row_group_size=rows_a_group)
    return folder


def finish_run(folder, documents, terms, method="auto", labels=None, senses=None):
    """`labels` has, by term, the sense at each (doc_id, start)."""
    corpus = Corpus(documents["text"], documents["doc_id"])
    models = {
        term: corpus.find_senses(term, method, senses, (labels or {}).get(term)).tagger.models[term]
        for term in terms
    }
    tagger = Tagger(corpus.vocabulary, list(map(Term, terms)), models)
    mentions = tagger.tag(documents["text"], documents["doc_id"])
    senses = plain_senses(mentions, models)
    write_tables(folder, documents=documents, mentions=mentions, senses=senses)
    tagger.save(folder / "models")
    write_report(folder / "report", term_entries(senses, plain_years(mentions, documents), models))
    return folder
