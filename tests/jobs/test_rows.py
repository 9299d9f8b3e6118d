"""Rows, and the parts that workers read and write themselves."""

import pyarrow as pa
import pyarrow.parquet as pq
import pytest
from hypothesis import given
from hypothesis import strategies as st

from wsd_jobs.rows import Ids, Rows
from wsd_jobs.storage import direct
from wsd_jobs.storage.output import Output

TABLE = pa.table(
    {"shard": pa.array([n * n % 5 for n in range(300)], "int32"), "doc_id": list(map(str, range(300)))}
)
IDS = st.lists(st.text("ab1é", max_size=3))


@given(IDS, IDS)
def test_ids_are_found_exactly(ids, wanted):
    places = Ids(pa.array(ids, "string")).find(pa.array(wanted, "string")).to_pylist()
    assert [at if at is None else ids[at] for at in places] == [w if w in ids else None for w in wanted]


@pytest.fixture
def output(spark, tmp_path):
    return Output(lambda: spark, str(tmp_path))


def test_one_large_part_is_shared_among_tasks(output, tmp_path, monkeypatch):
    monkeypatch.setattr(direct, "TASK_BYTES", 1000)
    pq.write_table(TABLE, tmp_path / "large", row_group_size=7)
    parts = output.write("copy", output.rows(["large"], TABLE.schema))
    assert len(parts) > 2 and pq.read_table([output.path(part) for part in parts]) == TABLE


def test_a_shuffle_gives_each_task_one_whole_shard(spark, output):
    def describe(batches):
        rows = [row for batch in batches for row in batch["shard"].to_pylist()]
        yield pa.table({"shards": [rows]})

    pieces = [Rows(spark.createDataFrame(half), TABLE.schema) for half in (TABLE[:100], TABLE[100:])]
    tasks = output.shuffle(pieces, 5).map(describe, pa.schema({"shards": pa.list_(pa.int32())}))
    assert [row.shards for row in tasks.frame.collect()] == [[0] * 60, [1] * 120, [], [], [4] * 120]


def test_a_table_with_no_rows_keeps_its_columns(spark, output):
    parts = output.write("none", Rows(spark.createDataFrame(TABLE).limit(0), TABLE.schema))
    assert pq.read_table(output.path(parts[0])) == TABLE[:0]
    assert output.rows(parts, TABLE.schema).frame.count() == 0


def test_a_damaged_part_is_not_read_as_other_text(spark, output, tmp_path):
    text = pa.table({"text": ["The quick brown fox"]})
    (part,) = output.write("one", Rows(spark.createDataFrame(text).coalesce(1), text.schema))
    (tmp_path / part).write_bytes((tmp_path / part).read_bytes().replace(b"quick", b"quack"))
    with pytest.raises(Exception, match=f"{part.rpartition('/')[2]}: is damaged"):
        output.rows([part], text.schema).frame.collect()
