import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from finished_runs import SAMPLE, finish_run, sample_documents

from wsd_core import InputError, Tagger
from wsd_core.discovery import defined_pairs, rank_abbreviations
from wsd_jobs.dataframes import tag_dataframe
from wsd_jobs.stages.discovery import discover
from wsd_jobs.stages.report import by_year, report


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    return finish_run(tmp_path_factory.mktemp("run"), sample_documents(), ["PD", "CT"], "sensational")


def test_spark_writes_the_same_report_as_the_plain_route(spark, run, tmp_path):
    mentions, documents = (spark.read.parquet(str(run / name)) for name in ("mentions", "documents"))
    files = report(
        by_year(mentions, documents).toArrow(),
        pq.read_table(run / "senses"),
        Tagger.load(run).models,
        tmp_path,
    )
    assert {file.name: file.read_bytes() for file in files} == {
        file.name: file.read_bytes() for file in (run / "report").iterdir()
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
    assert discover(documents, abbreviations=3) == rank_abbreviations(defined_pairs(texts))[:3]


def test_discover_keeps_a_terms_file_that_exists(wsd, tmp_path):
    (out := tmp_path / "terms.csv").write_text("PD")
    assert "terms.csv: exists" in wsd("discover", SAMPLE, "--out", out, check=False).stderr
    assert out.read_text() == "PD"
