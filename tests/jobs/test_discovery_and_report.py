import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from finished_runs import SAMPLE, finish_run, plain_senses, plain_years, sample_documents

from wsd_core import InputError, Tagger
from wsd_core.discovery import defined_pairs, rank_abbreviations
from wsd_core.report.entries import term_entries
from wsd_core.report.files import write_report
from wsd_jobs.dataframes import tag_dataframe
from wsd_jobs.rows import Rows
from wsd_jobs.stages.discovery import discover


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return finish_run(tmp_path_factory.mktemp("run"), sample_documents(), ["PD", "CT"], "sensational")


def test_the_job_counts_and_reports_as_the_plain_route_does(sample_run, tmp_path):
    out = sample_run[0]
    mentions, senses, documents = (pq.read_table(out / name) for name in ("mentions", "senses", "documents"))
    models, columns = Tagger.load(out).models, ["sense_id", "mentions", "documents", "share"]
    assert senses.select(columns).sort_by("sense_id").to_pylist() == (
        plain_senses(mentions, models).select(columns).sort_by("sense_id").to_pylist()
    )
    files = write_report(tmp_path, term_entries(senses, plain_years(mentions, documents), models))
    assert {file.name: file.read_bytes() for file in files} == {
        file.name: file.read_bytes() for file in (out / "report").iterdir()
    }


def test_a_dataframe_gets_the_tags_of_the_library(spark, run):
    texts = pa.table({"pmid": [1, 2, 3], "body": ["Ω tremor in PD, on CT", None, "PD catheter"]})
    tagged = tag_dataframe(spark.createDataFrame(texts), run, id_column="pmid", text_column="body")
    expected = Tagger.load(run).tag(texts["body"].drop_null(), ["1", "3"]).to_pylist()
    assert tagged.toArrow().to_pylist() == expected and len(expected) == 3
    with pytest.raises(InputError, match="holds no models"):
        tag_dataframe(spark.range(1), run / "documents")


def test_spark_ranks_abbreviations_as_the_library_does(spark):
    extra = ["Heart rate (HR).", "Hazard ratio (HR).", "Cardiac index (CI).", "Confidence interval (CI)."]
    texts = [*sample_documents()["text"].to_pylist(), *extra]
    documents = spark.createDataFrame(pa.table({"text": texts})).repartition(3)
    assert discover(Rows.of(documents), abbreviations=3) == rank_abbreviations(defined_pairs(texts))[:3]


def test_discover_keeps_a_terms_file_that_exists(wsd, tmp_path):
    (out := tmp_path / "terms.csv").write_text("PD")
    assert "terms.csv: exists" in wsd("discover", SAMPLE, "--out", out, check=False).stderr
    assert out.read_text() == "PD"
