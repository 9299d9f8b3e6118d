import csv
import gzip
import io
import json

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from wsd_core.reading.streams import MAX_RECORD_BYTES


def texts(records):
    return [(record["doc_id"], record["text"]) for record in records]


def test_json_lines(read):
    lines = [
        '\ufeff{"id": 7, "title": " PD ", "text": " As\\r\\nit is\u2028 ", "year": "2019 Mar"}',
        "",
        '{"PMID": "007", "Abstract": "Only", "year": 2001.0, "other": [1]}',
        '{"id": "t", "title": "Title only", "year": NaN}',
        '{"id": "t", "text": null}',
    ]
    assert [
        tuple(record.values()) for record in read("c.jsonl.gz", gzip.compress("\r\n".join(lines).encode()))
    ] == [
        ("7", None, 1, "PD\n As\r\nit is\u2028 ", 2019, None),
        ("007", None, 3, "Only", 2001, None),
        ("t", None, 4, "Title only", None, None),
        ("t", None, 5, None, None, "no text"),
    ]


TEXTS = st.lists(st.text('a1 ,;|\t"\nß𝛽', min_size=1).filter(str.strip), min_size=1, max_size=5)


@given(TEXTS, st.booleans())
def test_json_text_is_unchanged(read, bodies, escaped):
    lines = [json.dumps({"id": "d", "text": body}, ensure_ascii=escaped) for body in bodies]
    assert [record["text"] for record in read("c.jsonl", "\n".join(lines))] == bodies


@given(
    TEXTS,
    st.sampled_from(",;\t"),
    st.sampled_from(["\n", "\r\n", "\r"]),
    st.sampled_from(["", "\ufeff", "sep=;\n", "My search, with text\n\n"]),
    st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
    st.sampled_from(["c.csv", "c.TSV", "c.txt"]),
)
def test_tables_as_spreadsheets_save_them(read, bodies, separator, end, above, quoting, name):
    expected = [(f"00{index}", body) for index, body in enumerate(bodies)]
    file = io.StringIO()
    rows = [("PMID", "Abstract", ""), ("", "", ""), *((*row, "") for row in expected), ()]
    csv.writer(file, delimiter=separator, lineterminator="\n", quoting=quoting).writerows(rows)
    assert texts(read(name, (above + file.getvalue()).replace("\n", end))) == expected


def test_positions_are_line_numbers(read):
    assert [record["position"] for record in read("c.csv", 'Notes\nid,text\n1,"a\nb"\n\n2,c\n')] == [3, 6]


def test_unquoted_tsv_keeps_its_quotation_marks(read):
    assert texts(read("c.tsv", 'id\ttext\n1\t"Cold" hands\n2\t5" long\n')) == [
        ("1", '"Cold" hands'),
        ("2", '5" long'),
    ]


def parquet(**columns):
    file = io.BytesIO()
    pq.write_table(pa.table(columns), file)
    return file.getvalue()


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("c.csv", "id,Key,Body,When\nx,1,Text,2020-05-01\n"),
        ("c.jsonl", '{"id": "x", "key": 1, "body": "Text", "when": 20200501}'),
        ("c.parquet", parquet(id=["x"], Key=[1], Body=["Text"], When=[2020])),
    ],
    ids=["csv", "jsonl", "parquet"],
)
def test_named_columns(read, refusal, name, content):
    [record] = read(name, content, columns={"id": "Key", "text": "body", "year": "When"})
    assert (record["doc_id"], record["text"], record["year"]) == ("1", "Text", 2020)
    assert "no column 'Heading'" in refusal(name, content, columns={"text": "body", "title": "Heading"})


def test_medline_text(read):
    export = (
        "\nPMID- 1\nDP  - 2019 Mar\nTI  - A wrapped \n      title.\nAB  - One\n      \n      PMID- two.\n"
        "OAB - Other.\n\nPMID- 2\nTI  - [Not Available].\nOAB - Nein.\nOABL- ger\nOAB - Yes.\nOABL- eng\n"
        "\nPMID- 3\nBTI - A book\n"
    )
    records = read("pubmed-set.txt", export.replace("\n", "\r\n"))
    assert texts(records) == [("1", "A wrapped title.\nOne PMID- two."), ("2", "Yes."), ("3", "A book")]
    assert (records[0]["version"], records[0]["position"], records[0]["year"]) == (1, 2, 2019)


def test_pubtator_offsets_count_the_title_and_one_separator(read):
    content = "1|t|On PD \r\n1|a|a|t|b\r\n1\t3\t5\tPD\tDisease\r\n\r\n2|t|\n2|a|PD\n3|t|Alone\n3|a|\n"
    assert texts(read("c.txt", content)) == [("1", "On PD \na|t|b"), ("2", "\nPD"), ("3", "Alone")]


def test_bioc_passages_lie_at_their_offsets(read):
    content = (
        "<collection><source/><document><id>a</id>"
        '<passage><infon key="year">2020</infon><offset>0</offset><text>Title</text></passage>'
        "<passage><offset>7</offset><sentence><offset>7</offset><text>One.</text></sentence>"
        "<sentence><offset>12</offset><text>Two.</text></sentence></passage>"
        "<passage><offset>0</offset><text>Last</text></passage></document></collection>"
    )
    [record] = read("c.xml", content)
    assert (record["doc_id"], record["text"], record["year"]) == ("a", "Title\n One. Two.\nLast", 2020)


def test_a_text_file_is_one_document(read):
    assert texts(read("notes/case 1.2.txt", "\ufeffAbstract\r\nCold, wet.")) == [
        ("case 1.2", "Abstract\nCold, wet.")
    ]


@pytest.mark.parametrize(("name", "content"), [("c.jsonl", ""), ("c.csv", "id,text\n"), ("c.nbib", "\n")])
def test_an_empty_file_is_counted(read, name, content):
    assert [record["skipped"] for record in read(name, content)] == ["empty file"]


BAD_FILES = [
    ("c.jsonl", '{"id": 1, "text": "a"}\n{"id": 2, "te', "line 2: malformed JSON"),
    ("c.json", '[{"id": 1, "text": "a"}]', "line 1: not a JSON object"),
    ("c.jsonl", '{"id": 1, "text": ' + "[" * 100_000, "too deeply nested"),
    ("c.jsonl", '{"id": 1, "text": "\\ud800"}', "lone surrogate"),
    ("c.jsonl", b'{"id": 1, "text": "a"}\n{"id": 2, "text": "\xe9"}', "line 2: not UTF-8"),
    ("c.jsonl", '{"key": 1, "text": "a"}', "line 1: no column 'id' or 'pmid'"),
    ("c.jsonl", '{"id": 1, "body": "a"}', "line 1: no text"),
    ("c.jsonl", '{"id": 1, "title": "a", "body": "b"}', "no column 'text'"),
    ("c.jsonl", '{"id": 1, "text": ["a"]}', "text must be text"),
    ("c.csv", "id,text\n1,cold, wet\n", "line 2: more cells"),
    ("c.csv", 'id,text\n1,"open\n2,b\n', "line 2: a quoted cell"),
    ("c.csv", "id,text\n,a\n", "line 2: no id"),
    ("c.csv", "id,text,Text\n1,a,b\n", "two columns"),
    ("c.csv", "PMID,Title,Journal/Book,NIHMS ID\n1,a,b,\n", "Format: PubMed"),
    ("c.txt", "id\ttext\n1\ta\n".encode("utf-16"), "save the file as UTF-8"),
    ("c.txt", "1. Stroke. 2019.\n\nA title.\n\nPMID: 5\n", "Format: PubMed"),
    ("c.txt", "Key\tAbstract\n1\ta\n", "no column 'id'"),
    ("c.nbib", "PMID- 1\nTI  - a\nloose\n", "line 3"),
    ("c.nbib", "PMID- 1\nTI  - a\n\nTI  - b\n", "doesn't start with a PMID"),
    ("c.pubtator", "1|t|a\n2|a|b\n", "line 2"),
    ("c.pubtator", "1|t|a\n1|a|b\nwrapped\n", "line 3"),
    ("c.xml", "<collection><document/></collection>", "no <id>"),
    ("c.parquet", parquet(id=[1], text=["a"])[:-9], "unreadable Parquet"),
    ("c.xlsx", b"PK\x03\x04", "unknown format"),
]


@pytest.mark.parametrize(("name", "content", "cause"), BAD_FILES, ids=[case[2] for case in BAD_FILES])
def test_bad_files(refusal, name, content, cause):
    assert cause in refusal(name, content)


@pytest.mark.parametrize(
    ("name", "start", "line"),
    [("c.jsonl", '{"text": "', "x"), ("c.txt", "", "x\n"), ("c.nbib", "PMID- 1\n", " \n")],
)
def test_the_limit_on_a_record(refusal, name, start, line):
    assert "limit of 32 MiB" in refusal(name, start + (" " * 1023 + line) * (MAX_RECORD_BYTES // 1024 + 1))


@pytest.mark.parametrize(("name", "count"), [("export.nbib", 75), ("export-medline.txt", 4)])
def test_real_exports(read, data, name, count):
    content = (data / "formats" / name).read_text(encoding="utf-8")
    records = read(name, (data / "formats" / name).read_bytes())
    assert len(records) == count
    unwrapped = " ".join(content.split())
    for record in records:
        for tag, part in zip(["TI", "AB"], record["text"].split("\n"), strict=False):
            assert f"{tag} - {' '.join(part.split())} " in unwrapped
    assert sum("\n" in record["text"] for record in records) == content.count("\nAB  - ")


def test_real_pubtator_annotations_fit(read, data):
    content = (data / "formats/cdr.pubtator.txt").read_text(encoding="utf-8")
    documents = dict(texts(read("cdr.pubtator.txt", content)))
    spans = [cells for line in content.splitlines() if len(cells := line.split("\t")) > 4]
    assert len(spans) > 500
    assert [documents[doc_id][int(start) : int(end)] for doc_id, start, end, *_ in spans] == [
        s[3] for s in spans
    ]


def test_real_bioc_offsets_hold(read, data):
    path = data / "definitions/Ab3P_bioc_gold.xml"
    documents = dict(texts(read(path.name, path.read_bytes())))
    assert len(documents) == 1250
    for passage in etree.parse(path).iter("passage"):
        text = documents[passage.getparent().findtext("id")]
        assert text.startswith(passage.findtext("text"), int(passage.findtext("offset")))
