"""Tie each label to its text, and store that text, so that the label outlives a revision or a deletion."""

from collections.abc import Mapping
from dataclasses import replace

import pyarrow as pa

from wsd_core.errors import InputError
from wsd_core.text.matching import Matcher
from wsd_core.text.tokens import tokenize
from wsd_core.updating import label_holds
from wsd_jobs.job import Job
from wsd_jobs.request import Label, Request, Span, name_rows
from wsd_jobs.rows import Ids, Rows
from wsd_jobs.stages.spans import mentions_in


def _refuse_strays(labels: Mapping[Span, Label], documents: pa.Table, request: Request) -> None:
    found = mentions_in(documents, tokenize(documents["text"]), Matcher(request.terms))
    columns = pa.array(request.names).take(found.term), documents["doc_id"].take(found.doc)
    spans = zip(
        *(column.to_pylist() for column in columns), found.start.tolist(), found.end.tolist(), strict=True
    )
    if strays := sorted(labels.keys() - set(spans), key=lambda span: labels[span].row):
        term, doc_id, start, end = strays[0]
        raise InputError(
            f"{request.files['labels']}, {name_rows([labels[span].row for span in strays])}: "
            f"the corpus has no mention of {term!r} at {start}-{end} in a document {doc_id!r}"
        )


def place_labels(job: Job, documents: Rows, request: Request) -> Request:
    """The request with each label's text. A text that the corpus no longer has gets an id of its own."""
    job.counts |= {"labels": len(request.labels), "labels_outlived": 0}
    if not request.labels:
        job.carry("_labelled")  # A later run may bring the labels back.
        return request
    stored = {Span(*map(row.__getitem__, Span._fields)): row["text"] for row in job.earlier_rows("_labelled")}
    labelled = documents.within(Ids(pa.array([span.doc_id for span in request.labels]))).collect()
    texts = dict(zip(labelled["doc_id"].to_pylist(), labelled["text"].to_pylist(), strict=True))
    current, outlived, editions = {}, {}, dict[str, list[str]]()
    for span, label in sorted(request.labels.items()):
        text = texts.get(span.doc_id, "")
        if span not in stored or label_holds(stored[span], text, span.start, span.end):
            current[span], stored[span] = label._replace(text=text), text
            continue
        if stored[span] not in (own := editions.setdefault(span.doc_id, [])):
            own.append(stored[span])
        doc_id = f"{span.doc_id} (earlier text {own.index(stored[span]) + 1})"
        outlived[span._replace(doc_id=doc_id)] = label._replace(text=stored[span], outlived=True)
    _refuse_strays(current, labelled, request)
    job.add_table("_labelled", pa.Table.from_pylist([s._asdict() | {"text": t} for s, t in stored.items()]))
    job.counts["labels_outlived"] = len(outlived)
    return replace(request, labels=current | outlived)
