import pytest

from wsd_core.corpus import Corpus
from wsd_core.fitting import fit_term
from wsd_core.methods.base import Supervision
from wsd_core.methods.registry import make_method
from wsd_core.sense_ids import Lineage, keep_ids

TOPICS = {
    "brain": "tremor levodopa rigidity neurons",
    "kidney": "dialysis catheter peritonitis fluid",
    "gums": "pocket tooth plaque probing",
}


def refit(earlier, sizes, names=None, prefix=""):
    """Ids by topic, after a fit that puts each topic's documents in the sense that `names` gives it."""
    topics = [topic for topic, size in sizes.items() for _ in range(size)]
    ids = [f"{prefix}{topic}{n}" for topic, size in sizes.items() for n in range(size)]
    contexts = Corpus([f"PD and {TOPICS[topic]}" for topic in topics], ids).contexts("PD")
    supervision = Supervision.of([(names or {}).get(topic, topic) for topic in topics])
    model = fit_term(contexts, make_method("naive-bayes"), supervision)
    lineage = keep_ids(model, contexts, (names or {}).values(), Lineage(**earlier.model_dump()))
    tagged = zip(topics, model.tag(contexts).sense, strict=True)
    return {topic: model.senses[sense].sense_id for topic, sense in tagged}, lineage


@pytest.fixture
def first():
    ids, lineage = refit(Lineage(), {"brain": 20, "kidney": 10})
    assert ids == {"brain": "PD#1", "kidney": "PD#2"}
    return lineage


def test_a_large_new_sense_takes_no_old_id(first):
    ids, _ = refit(first, {"gums": 100, "kidney": 30, "brain": 20})
    assert ids == {"brain": "PD#1", "kidney": "PD#2", "gums": "PD#3"}


def test_a_retired_id_is_never_used_again(first):
    ids, second = refit(first, {"brain": 20, "kidney": 10}, {"brain": "all", "kidney": "all"})
    assert set(ids.values()) == {"PD#1"}
    assert refit(second, {"brain": 20, "gums": 10})[0] == {"brain": "PD#1", "gums": "PD#3"}


def test_keywords_decide_when_no_document_is_shared(first):
    ids, _ = refit(first, {"gums": 9, "kidney": 9}, prefix="other")
    assert ids == {"gums": "PD#3", "kidney": "PD#2"}


def test_an_id_survives_a_renaming_but_follows_a_name_that_moves(first):
    sizes = {"brain": 20, "kidney": 10}
    ids, named = refit(first, sizes, {"brain": "z", "kidney": "a"})
    assert ids == {"brain": "PD#1", "kidney": "PD#2"}
    assert refit(named, sizes, {"brain": "a", "kidney": "z"})[0] == {"brain": "PD#2", "kidney": "PD#1"}
