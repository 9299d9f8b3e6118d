import pyarrow as pa
from hypothesis import given
from hypothesis import strategies as st

from wsd_core.reading.revisions import CLASH, with_reasons

SCHEMA = pa.schema(
    {"doc_id": "string", "version": "int32", "skipped": "string", "content": "int64"}
    | {"file": "int32", "position": "int64"}
)
EVENT = st.tuples(st.sampled_from("abc"), st.integers(1, 3), st.sampled_from([None, None, "deleted"]))


def resolved(rows):
    table = pa.Table.from_pylist([dict(zip(SCHEMA.names, row, strict=True)) for row in rows], SCHEMA)
    return with_reasons(table).sort_by([("file", "ascending"), ("position", "ascending")]).to_pylist()


@given(st.lists(EVENT, min_size=1), st.randoms())
def test_the_documents_are_those_of_replaying_the_events(events, random):
    rows = [(*event, None, *divmod(at, 4)) for at, event in enumerate(events)]
    latest = {(pmid, version): None if skipped else place for pmid, version, skipped, _, *place in rows}
    expected = {pmid: place for (pmid, _), place in sorted(latest.items()) if place}
    random.shuffle(rows)
    documents = [
        (row["doc_id"], [row["file"], row["position"]]) for row in resolved(rows) if not row["reason"]
    ]
    assert sorted(documents) == sorted(expected.items())


def test_a_users_own_id_may_repeat_only_with_the_same_text():
    rows = resolved([("a", None, None, content, 0, at) for at, content in enumerate([7, 8, 7])])
    assert [row["reason"] for row in rows] == ["repeated", CLASH, None]
    assert [row["winner"] for row in rows] == [None, {"file": 0, "position": 2}, None]
