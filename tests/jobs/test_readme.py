import re
import shlex
from pathlib import Path

import pyarrow.parquet as pq
from finished_runs import SAMPLE

README = Path(__file__).parents[2] / "README.md"


def test_the_readme_runs_as_written(wsd, tmp_path, monkeypatch, capsys):
    (tmp_path / "sample").symlink_to(SAMPLE)
    monkeypatch.chdir(tmp_path)
    readme = README.read_text("utf-8")
    printed = [wsd(*shlex.split(line)).stdout for line in re.findall(r"^wsd (.*)", readme, re.M)]
    assert "Parkinson's disease" in printed[1]
    assert Path("out/report/index.html").exists()
    order = [("doc_id", "ascending"), ("start", "ascending")]
    assert pq.read_table("tagged/mentions").sort_by(order) == pq.read_table("out/mentions").sort_by(order)

    (example,) = re.findall(r"^```python\n(.*?)^```", readme, re.M | re.S)
    exec(example, {"texts": pq.read_table("out/documents")["text"].to_pylist()})
    assert capsys.readouterr().out.splitlines()[-1] == "peritoneal dialysis"


def test_without_terms_a_run_finds_them_and_keeps_them(wsd, tmp_path):
    def terms():
        return set(pq.read_table(tmp_path / "out/senses")["term"].to_pylist())

    wsd("run", SAMPLE / "citations.xml", "--out", tmp_path / "out")
    assert terms() == {"CT", "PD"}
    wsd("run", SAMPLE / "citations.xml", "--out", tmp_path / "out", "--set", "discover_abbreviations=1")
    assert len(terms()) == 1
