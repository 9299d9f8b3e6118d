import os
import shutil
import subprocess

import lxml.html
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq
import pytest
from finished_runs import DOCUMENTS, finish_run, sample_documents
from rich.console import Console, Group

from wsd_core import InputError, Tagger
from wsd_core.report.entries import term_entries
from wsd_core.report.files import Report, write_report
from wsd_core.report.terminal import show_term

MARKUP = "</script><b id=x>{{index}} [/red] \x1b[2J"
FLAGS = "--headless --disable-gpu --disable-quic --no-first-run --disable-background-networking"
FLAGS += " --disable-component-update --disable-sync --virtual-time-budget=5000 --dump-dom"
# Types into the search box and presses Enter, as a user would.
TYPING = """<script>addEventListener("load", () => {
  const box = document.getElementById("search");
  box.value = %r;
  box.dispatchEvent(new Event("input"));
  box.dispatchEvent(new KeyboardEvent("keydown", {key: "Enter"}));
});</script>"""


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    own = [
        {"doc_id": "<i>1</i>", "text": f"[Pumps] {MARKUP} Na/K in Ph", "year": None},
        {"doc_id": "2", "text": "PH and Na/K", "year": 1},
    ]
    documents = pa.concat_tables([sample_documents(), pa.Table.from_pylist(own, DOCUMENTS)])
    return finish_run(tmp_path_factory.mktemp("run"), documents, ["PD", "Na/K", "Ph", "PH"], "sensational")


@pytest.fixture
def browse(tmp_path):
    if not (chromium := shutil.which("chromium") or shutil.which("chromium-browser")):
        pytest.skip("needs Chromium on the PATH, to open the report")

    def rendered(page, fragment=""):
        command = [
            chromium,
            *FLAGS.split(),
            f"--user-data-dir={tmp_path / 'profile'}",
            page.as_uri() + fragment,
        ]
        command += ["--no-sandbox"] * (os.geteuid() == 0)  # Chromium won't start as root with it.
        done = subprocess.run(command, capture_output=True, encoding="utf-8", check=True, timeout=120)
        return lxml.html.fromstring(done.stdout)

    return rendered


def test_an_entry_agrees_with_itself(run):
    entry = Report(run).entry("PD")
    mentions = [sense["mentions"] for sense in entry["senses"]]
    assert mentions == sorted(mentions, reverse=True) == list(map(sum, entry["years"]["mentions"]))
    assert [entry["map"]["sense"].count(at) for at in (0, 1)] == [s["documents"] for s in entry["senses"]]
    assert {example["parts"][1] for sense in entry["senses"] for example in sense["examples"]} == {"PD"}


def test_doubts_are_the_least_certain_documents_of_the_mentions_table(tmp_path):
    run = finish_run(tmp_path, sample_documents(), ["cold"], "sensational", senses=5)
    mentions = pd.read_parquet(run / "mentions").query("confidence < 0.9")
    lowest = mentions.sort_values("confidence").drop_duplicates("doc_id")[:6]
    entry = Report(run).entry("cold")
    shown = [(doubt["doc_id"], entry["senses"][doubt["sense"]]["sense"]) for doubt in entry["doubts"]]
    assert shown == list(zip(lowest["doc_id"], lowest["sense"], strict=True)) != []


def test_rare_definitions_are_shown_as_one_and_still_counted(run):
    senses = pq.read_table(run / "senses").filter(pc.field("term") == "Ph").to_pylist()
    rare = [senses[0] | {"sense_id": f"Ph={n}", "sense": f"form {n}", "examples": []} for n in range(500)]
    years = pa.Table.from_pylist([{"sense_id": s["sense_id"], "year": 2000, "mentions": 1} for s in rare])
    (entry,) = term_entries(pa.Table.from_pylist(senses + rare), years, Tagger.load(run).models)
    assert (len(entry["senses"]), entry["mentions"]) == (9, 501)
    assert entry["senses"][-1]["sense"] == "493 rarer definitions"
    assert entry["years"]["mentions"][-1] == [493]


def test_the_page_shows_a_term_from_disk(run, browse):
    entry, page = Report(run).entry("PD"), browse(run / "report" / "index.html")
    assert page.xpath("//h1/text()") == ["PD"]
    assert page.xpath("//h3[1]/text()") == [sense["sense"] for sense in entry["senses"]]
    assert len(page.xpath("//circle")) == len(entry["map"]["x"])
    assert page.xpath("//line[@class='cut']")
    assert len(page.xpath("//rect/title")) == sum(n > 0 for row in entry["years"]["mentions"] for n in row)
    doc_id = entry["senses"][0]["examples"][0]["doc_id"]
    assert f"https://pubmed.ncbi.nlm.nih.gov/{doc_id}/" in page.xpath("//li//a/@href")
    assert page.xpath("//@src | //link/@href") == ["data:,", "terms-0.js"]


def test_corpus_text_stays_text_in_the_page(run, browse):
    page = browse(run / "report" / "index.html", "#term=Na%2FK")
    assert page.xpath("//h1/text()") == ["Na/K"]
    assert page.xpath("//mark/text()")[:2] == ["Na/K", "Na/K"]
    text = page.get_element_by_id("term").text_content()
    assert "</script><b id=x>{{index}}" in text and "<i>1</i>" in text
    assert not page.xpath("//b | //i")
    assert set(page.xpath("//li//a/text()")) == {"2"}


def test_corpus_text_stays_text_in_the_terminal(run):
    console = Console(width=200, color_system=None)
    with console.capture() as shown:
        console.print(Group(*show_term(Report(run).entry("Na/K"), examples=2)))
    assert MARKUP.replace("\x1b", " ") + " [Na/K] in Ph" in shown.get()


def test_one_of_ten_thousand_terms_is_found_by_its_sense_and_loaded_alone(run, browse, tmp_path):
    entry = Report(run).entry("Ph")
    entries = (
        entry | {"term": f"<T{n}>", "senses": [entry["senses"][0] | {"sense": f"meaning {n}."}]}
        for n in range(10_000)
    )
    index, *others = write_report(tmp_path / "report", entries)
    assert {index, *others} == set((tmp_path / "report").iterdir()) and len(others) == 40
    assert Report(tmp_path).entry("<T9876>")["senses"][0]["sense"] == "meaning 9876."
    index.write_text(index.read_text("utf-8") + TYPING % "MEANING 9876.", "utf-8")
    page = browse(index)
    assert page.xpath("//h1/text()") == page.xpath("//*[@id='terms']//strong/text()") == ["<T9876>"]
    assert page.xpath("//script/@src") == ["terms-0.js", "terms-39.js"]


def test_a_run_with_no_mentions_has_a_report_and_another_folder_has_none(tmp_path):
    with pytest.raises(InputError, match="holds no report"):
        Report(tmp_path)
    assert write_report(tmp_path / "report", []) == [tmp_path / "report" / "index.html"]
    assert Report(tmp_path).terms == []
