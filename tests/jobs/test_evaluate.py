import json

import pandas as pd
import pytest
from click.testing import CliRunner
from made_up_term import made_up

from wsd_core import InputError
from wsd_jobs.commands.evaluate import evaluate

CORPUS = "corpus.csv --gold gold.csv"


@pytest.fixture(autouse=True)
def gold(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    texts, senses = made_up()
    ids, starts = [f"d{at}" for at in range(40)], pd.Series(texts).str.index("PD").astype("int32")
    pd.DataFrame({"id": ids, "text": texts}).to_csv("corpus.csv", index=False)
    table = pd.DataFrame({"term": "PD", "doc_id": ids, "start": starts, "end": starts + 2, "sense": senses})
    table.to_csv("gold.csv", index=False)
    instances = (
        f'<instance><answer senseid="{sense}"/>'
        f"<context>{text.replace('PD', '<head>PD</head>')}</context></instance>"
        for text, sense in zip(texts, senses, strict=True)
    )
    (tmp_path / "set.xml").write_text(f'<corpus><lexelt item="PD">{"".join(instances)}</lexelt></corpus>')
    return table


@pytest.fixture
def run(tmp_path):
    def invoke(line):
        result = CliRunner().invoke(evaluate, [*line.split(), "--json", "out.json"], catch_exceptions=False)
        assert result.exit_code == 0, result.output
        return result.stdout, json.loads((tmp_path / "out.json").read_text())

    return invoke


def write_run(folder, mentions):
    (folder / "mentions").mkdir(parents=True)
    mentions.to_parquet(folder / "mentions/part.parquet")


def test_runs_are_scored_without_their_labels_and_compared(run, gold, tmp_path):
    write_run(tmp_path / "named", gold.assign(source=["label"] * 4 + ["model"] * 36)[:-9])
    write_run(tmp_path / "induced", gold.assign(source="model", sense="PD (" + gold["sense"] + ")"))
    text, found = run("run named induced --gold gold.csv --plot terms.svg")
    figures = [(row["mentions"], row["missing"], row["scored_by"], row["accuracy"]) for row in found["terms"]]
    assert figures == [(36, 9, "name", 0.75), (36, 0, "match", 1)]
    assert found["tests"][0]["only_second_right"] == 9
    assert "0.750" in text and "<svg" in (tmp_path / "terms.svg").read_text()
    assert run("run induced --gold gold.csv --by-name")[1]["overall"][0]["accuracy"] == 0


def test_methods_over_amounts(run, tmp_path):
    found = run(
        f"methods {CORPUS} --method svm:kernel=rbf,C=1 --method sensational "
        "--labelled 1,25% --splits 2 --plot curve.png"
    )[1]
    few, more = found["overall"][:2]
    assert few["accuracy"] < 0.5 < 0.9 < more["accuracy"]
    assert [row["scored_by"] for row in found["terms"]] == ["name", "name", "match", "match"]
    assert (tmp_path / "curve.png").read_bytes().startswith(b"\x89PNG")


def test_seeds_and_unscored_mentions(run, gold, tmp_path):
    (tmp_path / "seeds.csv").write_text("term,sense,text\nPD,dialysis,kidney\nPD,parkinson,tremor\n")
    gold[:10].to_csv("some.csv", index=False)
    found = run("methods corpus.csv --gold some.csv --mentions gold.csv --seeds seeds.csv --method yarowsky")[
        1
    ]
    assert [(row["labelled"], row["mentions"], row["accuracy"]) for row in found["terms"]] == [("0", 10, 1)]


def test_paper_tables_from_senseval_xml(run):
    text, found = run("paper set.xml --splits 1")
    assert len(found["overall"]) == 7 * 3
    assert f"{100 * found['terms'][-1]['macro_f1']:.1f}" == text.split()[-1]


def test_tuning(run):
    text, found = run(
        f"tune {CORPUS} --method dkpca:sharpness=0 --setting neighbours --values 9,1 "
        "--labelled 9 --plot k.pdf"
    )
    assert found["best"] == 1 and text.endswith("--set dkpca.neighbours=1\n")
    found = run("tune set.xml --method sensational --setting threshold")[1]
    assert found["best"] == max(found["scores"], key=lambda row: row["accuracy"])["value"]


@pytest.mark.parametrize(
    ("line", "message"),
    [
        ("run nowhere --gold gold.csv", "nowhere: holds no mentions table"),
        ("methods corpus.csv --method svm", "must come from --gold"),
        ("methods corpus.csv --gold stray.csv --method svm", "stray.csv, line 2: the document 'x' isn't in"),
        (f"methods {CORPUS} --method svn:C=1", "unknown method 'svn'"),
        (f"methods {CORPUS} --method svm:kernel=cubic", "svm.kernel = 'cubic'"),
        (f"methods {CORPUS} --method svm --labelled 0", "needs labels"),
        (f"methods {CORPUS} --method svm --labelled 40", "leaves none to test"),
        (f"methods {CORPUS} --method svm --plot a.doc", "must end in"),
        (f"tune {CORPUS} --method svm --setting cost", "the settings of svm are C, "),
        (f"tune {CORPUS} --method svm --setting C --values 1,0", "C must be above 0"),
    ],
)
def test_bad_requests(run, gold, line, message):
    gold[:1].assign(doc_id="x").to_csv("stray.csv", index=False)
    with pytest.raises(InputError, match=message):
        run(line)
