"""Corpora to run the job on, and plain readings of its output."""

import io
import json
import os
import subprocess
import sys
from contextlib import redirect_stderr, redirect_stdout
from pathlib import Path
from xml.sax.saxutils import escape

import pyarrow.parquet as pq

from wsd_jobs.cli import main

REPOSITORY = Path(__file__).parent.parent
SAMPLE = REPOSITORY / "sample" / "citations.xml"
TERMS = ["--terms", REPOSITORY / "sample" / "terms.txt"]
TABLES = ["documents", "definitions", "mentions", "senses"]
WSD = Path(sys.executable).with_name("wsd")


def write_medline(path, events):
    """An event is (PMID, version, text), and a text of None deletes that version."""
    records = [
        f'<DeleteCitation><PMID Version="{version}">{pmid}</PMID></DeleteCitation>'
        if text is None
        else f'<PubmedArticle><MedlineCitation><PMID Version="{version}">{pmid}</PMID><Article>'
        f"<ArticleTitle>{escape(text)}</ArticleTitle></Article></MedlineCitation></PubmedArticle>"
        for pmid, version, text in events
    ]
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("\n".join(["<PubmedArticleSet>", *records, "</PubmedArticleSet>"]), "utf-8")
    return path


def write_lines(path, rows):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text("".join(json.dumps(row) + "\n" for row in rows))
    return path


def write_texts(path, texts):
    return write_lines(path, [{"id": doc_id, "text": text} for doc_id, text in texts.items()])


def sample_texts():
    """By PMID, each on one line."""
    from wsd_core.reading.corpus import read_records

    with SAMPLE.open("rb") as stream:
        records = [row for batch in read_records(SAMPLE.name, stream) for row in batch.to_pylist()]
    latest = {row["doc_id"]: row["text"] for row in records}
    return {pmid: " ".join(text.split()) for pmid, text in latest.items() if text}


def rows(out, table, *columns):
    """In an order that doesn't depend on the parts."""
    return sorted(pq.read_table(Path(out, table), columns=list(columns) or None).to_pylist(), key=repr)


def tables(out):
    return {name: rows(out, name) for name in TABLES}


def texts(out):
    return {row["doc_id"]: row["text"] for row in rows(out, "documents")}


def record(out):
    return json.loads(Path(out, "run.json").read_bytes())


def snapshot(out):
    return max(Path(out, "_wsd", "snapshots").glob("[0-9]*.json"), key=lambda path: int(path.stem))


def listed_tables(out):
    """As a reader of a file system without links finds them."""
    listed = json.loads(snapshot(out).read_bytes())["tables"]
    return {
        name: sorted(
            (row for part in listed[name] for row in pq.read_table(out / part).to_pylist()), key=repr
        )
        for name in TABLES
    }


def grouping(out):
    """The mentions of each sense, whatever its id."""
    groups = {}
    for row in rows(out, "mentions"):
        groups.setdefault(row["sense_id"], []).append((row["term"], row["doc_id"], row["start"]))
    return sorted(map(sorted, groups.values()))


def contents(folder):
    return {path: path.read_bytes() for path in Path(folder).rglob("*") if path.is_file()}


def call_wsd(*arguments, check=True):
    """Run the `wsd` command in this process. It must succeed, unless `check=False`."""
    code = 0
    with redirect_stdout(io.StringIO()) as stdout, redirect_stderr(io.StringIO()) as stderr:
        try:
            main([str(argument) for argument in arguments])
        except SystemExit as ended:
            code = ended.code or 0
        if isinstance(code, str):  # as the interpreter treats it
            print(code, file=stderr)
            code = 1
    assert code == 0 or not check, stderr.getvalue()
    return subprocess.CompletedProcess(arguments, code, stdout.getvalue(), stderr.getvalue())


def run_process(*command, env=None, **options):
    environment = os.environ | {name: str(value) for name, value in (env or {}).items()}
    return subprocess.run(
        list(map(str, command)), capture_output=True, text=True, timeout=900, env=environment, **options
    )


def assert_refused(result, *words):
    """Lines that time a stage aside, the cause is one line."""
    lines = [line for line in result.stderr.splitlines() if not line.endswith(" s")]
    assert result.returncode == 1 and len(lines) == 1 and lines[0].startswith("wsd: "), result.stderr
    for word in words:
        assert str(word) in lines[0]
