import re
import shlex
from pathlib import Path

import pandas as pd
from finished_runs import SAMPLE

TUTORIAL = Path(__file__).parents[2] / "docs" / "tutorial.md"


def test_the_tutorial_runs_as_written_and_does_what_it_says(wsd, tmp_path, monkeypatch, capsys):
    (tmp_path / "sample").symlink_to(SAMPLE)
    monkeypatch.chdir(tmp_path)
    printed = {}
    for language, block in re.findall(r"^```(\w+)\n(.*?)^```", TUTORIAL.read_text("utf-8"), re.M | re.S):
        if language == "python":
            exec(block, {})
        else:
            printed |= {
                line: wsd(*shlex.split(line.removeprefix("wsd "))).stdout for line in block.splitlines()
            }

    terms, mentions = pd.read_csv("terms.csv", index_col="term"), pd.read_csv("mentions.csv")
    assert list(terms["mentions"].items()) == sorted(
        pd.read_parquet("out/mentions")["term"].value_counts().items()
    )
    assert "peritoneal dialysis" in printed["wsd show out PD"]
    assert "low temperature" in printed["wsd show out cold"]
    assert set(mentions.query("term == 'cold'")["sense"]) == {"illness", "low temperature"}
    assert len(printed['wsd search out "low temperature" --limit 5'].splitlines()) == 5
    assert set(pd.read_csv("parkinson.csv")["sense"]) == {"Parkinson's disease"}
    assert Path("senses.pubtator").read_text("utf-8").count("|t|") == 109
    assert "tremor-dominant Parkinson's disease" in Path("expanded.jsonl").read_text("utf-8")
    assert capsys.readouterr().out.startswith("PD peritoneal dialysis {")
