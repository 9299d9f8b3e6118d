import re

import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from job_support import record

from wsd_core.reading.corpus import read_records


@pytest.mark.parametrize("name, n_documents", [("pubmed20n0014", 30_000), ("pubmed21n1298", 20_783)])
def test_a_real_file_with_a_thousand_terms(wsd, data, tmp_path, name, n_documents):
    file, out = data / "medline" / f"{name}.xml.gz", tmp_path / "out"
    wsd("run", file, "--terms", data / "medline" / "terms-1000.txt", "--out", out)
    with file.open("rb") as stream:
        records = [row for batch in read_records(file.name, stream) for row in batch.to_pylist()]
    last = {(row["doc_id"], row["version"]): row["text"] for row in records}
    expected = {doc_id: text for (doc_id, _), text in sorted(last.items()) if text}
    documents, mentions = (pq.read_table(out / table) for table in ("documents", "mentions"))
    texts = dict(zip(documents["doc_id"].to_pylist(), documents["text"].to_pylist(), strict=True))
    assert texts == expected and n_documents - 100 < len(documents) == len(texts) <= n_documents
    counts = record(out)["counts"]
    assert counts["documents"] + sum(counts["skipped_records"].values()) == len(records)
    assert counts["mentions"] == len(mentions) > 10_000 and not mentions["sense_id"].null_count
    assert 0 < pc.min(mentions["confidence"]).as_py() <= pc.max(mentions["confidence"]).as_py() <= 1
    spans = mentions.select(["term", "doc_id", "start", "end"]).to_pylist()
    assert all(texts[s["doc_id"]][s["start"] : s["end"]] in (s["term"], s["term"] + "s") for s in spans)
    plain = {
        (doc_id, hit.start()) for doc_id, text in texts.items() for hit in re.finditer("(?<= )DNA ", text)
    }
    assert plain and plain <= {(s["doc_id"], s["start"]) for s in spans}
