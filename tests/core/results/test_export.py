import io
import json
from pathlib import Path
from tempfile import TemporaryDirectory
from unittest.mock import patch

import pandas as pd
import pyarrow as pa
import pytest
from bioc import pubtator
from finished_runs import DOCUMENTS, write_tables
from hypothesis import given, settings
from hypothesis import strategies as st

from wsd_core.errors import InputError
from wsd_core.reading.pubtator import read_pubtator
from wsd_core.results.export import export
from wsd_core.results.run import EVERYTHING, Run
from wsd_core.results.writing import new_file, write_csv
from wsd_core.tagging import MENTIONS

SENSES = [
    {"term": "PD", "sense_id": "PD#1", "sense": "PD", "long_forms": ["peritoneal dialysis"], "concept": "C1"},
    {"term": "PD", "sense_id": "PD#2", "sense": "=1+1", "long_forms": [], "concept": None},
    {"term": "AB", "sense_id": "AB#1", "sense": "antibody", "long_forms": ["antibody"], "concept": None},
]
TEXTS = {
    "007": "Ω 😀 and PD\nOn peritoneal dialysis (PD),\tPD |t| and\u2028ABs.\nThen PD or PD.",
    "NA": "No mention here.",
    "-3": "AB alone",
}
# doc_id, which occurrence of the form, the form, the sense, its confidence
TAGS = [
    ("007", 0, "PD", 0, 0.9),
    ("007", 1, "PD", 0, 1.0),
    ("007", 2, "PD", 0, 0.99),
    ("007", 0, "ABs", 2, 1.0),
    ("007", 3, "PD", 0, 0.6),
    ("007", 4, "PD", 1, 1.0),
    ("-3", 0, "AB", 2, 0.95),
]


def make_run(folder, texts, mentions, rows_a_group=2):
    documents = pa.Table.from_pylist([{"doc_id": i, "text": text} for i, text in texts.items()], DOCUMENTS)
    senses = pa.Table.from_pylist([sense | {"examples": []} for sense in SENSES])
    mentions = pa.Table.from_pylist(mentions, MENTIONS)
    return Run(write_tables(folder, rows_a_group, documents=documents, mentions=mentions, senses=senses))


@pytest.fixture
def run(tmp_path):
    mentions = [{"term": "XY", "doc_id": "NA", "start": 0, "end": 2, "confidence": 0}]  # It has no model.
    for doc_id, nth, form, sense, confidence in reversed(TAGS):
        start = len(form.join(TEXTS[doc_id].split(form)[: nth + 1]))
        span = {"doc_id": doc_id, "start": start, "end": start + len(form), "form": form}
        mentions.append(SENSES[sense] | span | {"confidence": confidence, "source": "model"})
    return make_run(tmp_path, TEXTS, mentions)


def exported(run, form, **options):
    export(run, form, file := io.BytesIO(), **options)
    return io.StringIO(file.getvalue().decode())


def test_pandas_reads_the_same_mentions_from_csv_and_json_lines(run):
    lines = pd.read_json(exported(run, "jsonl"), lines=True, dtype=False, precise_float=True)
    cells = pd.read_csv(exported(run, "csv"), dtype={"doc_id": str})
    assert sorted(lines["confidence"]) == sorted(tag[-1] for tag in TAGS)
    assert all(TEXTS[row.doc_id][row.start : row.end] == row.form for row in lines.itertuples())
    assert set(lines["long_form"].dropna()) == {"peritoneal dialysis", "antibody"}
    guarded = lines.replace({"=1+1": "'=1+1", "-3": "'-3"})
    pd.testing.assert_frame_equal(cells.fillna(""), guarded.fillna(""))


def test_terms_and_confidence_narrow_an_export(run):
    rows = pd.read_csv(exported(run, "csv", terms=["pd"], min_confidence=0.9))
    assert sorted(rows["confidence"]) == [0.9, 0.99, 1, 1]
    with pytest.raises(InputError, match="no senses of 'PDD'; did you mean 'PD'"):
        exported(run, "csv", terms=["PDD"])


def test_bioc_reads_pubtator_and_the_offsets_hold(run):
    documents = pubtator.load(exported(run, "pubtator"))
    assert [(each.pmid, len(each.annotations)) for each in documents] == [("007", 6), ("NA", 0), ("-3", 1)]
    for document in documents:
        text = f"{document.title} {document.abstract}"
        assert all(text[note.start : note.end] == note.text for note in document.annotations)
    assert [(note.type, note.id) for note in documents[0].annotations[2:4]] == [
        ("PD", "C1"),
        ("AB", "antibody"),
    ]
    assert len(list(read_pubtator("export", exported(run, "pubtator")))) == len(TEXTS)


def test_an_id_that_pubtator_cannot_hold_is_refused(tmp_path):
    with pytest.raises(InputError, match=r"can't hold the id 'a\|b'"):
        exported(make_run(tmp_path, {"a|b": "PD"}, []), "pubtator")


def test_only_confident_mentions_with_a_long_form_are_expanded(run):
    texts = {row["id"]: row["text"] for row in map(json.loads, exported(run, "expanded"))}
    assert texts == {
        "007": "Ω 😀 and peritoneal dialysis\nOn peritoneal dialysis (PD),\tperitoneal dialysis |t| "
        "and\u2028antibodies.\nThen PD or PD.",
        "NA": "No mention here.",
        "-3": "antibody alone",
    }


def test_a_document_that_defines_the_term_in_other_words_keeps_them(tmp_path):
    tagged = SENSES[0] | {"doc_id": "1", "form": "PD", "confidence": 1, "source": "definition"}
    spans = [tagged | {"start": start, "end": start + 2} for start in (21, 26)]
    run = make_run(tmp_path, {"1": "A pressure dialysis (PD). PD."}, spans)
    assert json.load(exported(run, "expanded"))["text"] == "A pressure dialysis (PD). pressure dialysis."


@settings(max_examples=20)
@given(
    st.lists(st.integers(0, 120), unique=True, max_size=12),
    st.randoms(),
    st.integers(1, 5),
    st.integers(1, 9),
)
def test_documents_meet_their_mentions_however_the_tables_are_split(ids, random, rows_a_group, block):
    starts = {str(i): sorted(random.sample(range(9), random.randint(0, 3))) for i in ids}
    mentions = [{"doc_id": i, "start": start, "end": start + 1} for i in starts for start in starts[i]]
    random.shuffle(mentions)
    with TemporaryDirectory() as folder, patch("wsd_core.results.run.BLOCK_ROWS", block):
        run = make_run(Path(folder), dict.fromkeys(starts, "text"), mentions, rows_a_group)
        joined = [
            (doc_id, [mention["start"] for mention in own.to_pylist() if mention["doc"] == at])
            for documents, own in run.tagged_documents(EVERYTHING, untagged=True)
            for at, doc_id in enumerate(documents["doc_id"].to_pylist())
        ]
    assert joined == list(starts.items())


def test_no_cell_starts_a_formula_and_empty_pieces_write_nothing():
    table = pa.table({"cell": ["=A1", "+1", "@x", "\t-2", "a=b", None], "n": [-1] * 6})
    write_csv(file := io.BytesIO(), table.schema, [pa.concat_tables([table[:0], table])])
    cells = ['"\'=A1"', '"\'+1"', '"\'@x"', '"\'\t-2"', '"a=b"', ""]
    assert file.getvalue().decode() == "cell,n\n" + "".join(f"{cell},-1\n" for cell in cells)


def test_a_failed_export_leaves_the_old_file(run, tmp_path):
    (path := tmp_path / "senses.csv").write_text("old")
    before = set(tmp_path.iterdir())
    with pytest.raises(InputError), new_file(path) as file:
        export(run, "csv", file, ["unknown"])
    assert (path.read_text(), set(tmp_path.iterdir())) == ("old", before)


def test_a_folder_that_is_no_run_is_named(tmp_path):
    with pytest.raises(InputError, match="holds no documents; give the --out folder"):
        Run(tmp_path)
