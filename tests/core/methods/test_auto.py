import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from scipy.sparse import csr_array

from wsd_core import Corpus, Seed, Tagger, find_senses
from wsd_core.definitions.synonyms import synonym_odds
from wsd_core.evaluation.scores import matched_accuracy
from wsd_core.methods.auto.similarity import RIDGE, Similarity, gram
from wsd_core.methods.calibration import calibrate
from wsd_core.models.classifier import softmax


def documents(topic, n, term="PD", define=None, every=2, seed=0):
    """Each topic has its own words, and its own words beside the term."""
    rng = np.random.default_rng([seed, *topic.encode()])

    def words(kind, count, size):
        return " ".join(
            f"{topic}{kind}{'abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMN'[w]}{w}"
            for w in rng.choice(size, count)
        )

    def filler():
        return " ".join(f"plain{w}" for w in rng.choice(300, 8))

    return [
        f"{filler()} {words('t', 8, 40)}. "
        + f"We saw {define} ({term}). " * bool(define and at % every == 0)
        + f"{words('l', 2, 6)} {term} {words('r', 2, 6)}, {words('t', 8, 40)} {filler()}."
        for at in range(n)
    ]


BACKGROUND = [text for topic in range(25) for text in documents(f"other{topic}", 20, term=f"term{topic}")]
PARKINSON = documents("brain", 60, define="Parkinson's disease")
DIALYSIS = documents("kidney", 30, define="peritoneal dialysis")


def last_senses(result, n):
    """The sense of the last mention in each of the first n documents."""
    by_document = dict(zip(*result.mentions.select(["doc_id", "sense"]).to_pydict().values(), strict=True))
    return [by_document[str(at)] for at in range(n)]


@pytest.mark.parametrize("sizes", [(150,), (100, 100), (190, 10), (120, 50, 20)])
def test_the_number_of_senses_is_found_without_definitions(sizes):
    texts = [text for at, size in enumerate(sizes) for text in documents(f"topic{at}", size)]
    result = find_senses(texts + BACKGROUND, "PD")
    assert len(result.senses) == len(sizes)
    assert matched_accuracy(np.arange(len(sizes)).repeat(sizes), last_senses(result, len(texts))) > 0.98


@pytest.mark.parametrize("k", [1, 2, 5])
def test_a_given_number_of_senses_overrides(k):
    assert len(find_senses(PARKINSON + DIALYSIS + BACKGROUND, "PD", senses=k).senses) == k


def test_definitions_name_the_senses_and_train_the_model():
    variants = documents("brain", 6, define="Parkinson disease", seed=1)
    result = find_senses(PARKINSON + DIALYSIS + variants + BACKGROUND, "PD")
    assert (
        last_senses(result, 96)
        == ["Parkinson's disease"] * 60 + ["peritoneal dialysis"] * 30 + ["Parkinson's disease"] * 6
    )
    assert result.senses[0].long_forms == ["Parkinson's disease", "Parkinson disease"]
    assert [sense.estimated_accuracy for sense in result.senses] == [1, 1]
    sources = dict(zip(*result.mentions.select(["doc_id", "source"]).to_pydict().values(), strict=True))
    assert (sources["0"], sources["1"]) == ("definition", "model")


def test_a_long_form_seen_once_names_only_its_own_document():
    once = documents("gum", 2, define="Probing Depth")
    result = find_senses(once + PARKINSON + BACKGROUND, "PD")
    assert last_senses(result, 2) == ["probing depth", "Parkinson's disease"]
    (new, _) = result.tagger.tag_text("In panic disorder (PD), PD recurs.")
    assert (new.sense, new.sense_id, new.source) == ("panic disorder", "PD=panic disorder", "definition")


def test_a_doubtful_definition_needs_support():
    tagger = find_senses(PARKINSON + DIALYSIS + BACKGROUND, "PD").tagger
    assert tagger.tag_text("Risk fell with patient data (PD, 0.84).")[0].source == "model"
    assert tagger.tag_text("Risk fell with peritoneal dialysis (PD, 0.84).")[0].source == "definition"


def test_an_undefined_sense_keeps_its_own_name_and_its_cue_overrules_a_definition():
    route = documents("drug", 60, term="IV", define="intravenous")
    numeral = [text.replace(" IV", " grade IV") for text in documents("tumour", 60, term="IV")]
    result = find_senses(route + numeral + BACKGROUND, "IV")
    assert {sense.name for sense in result.senses} == {"intravenous", "grade IV"}
    tagged = result.tagger.tag_text(route[0] + " Two had grade IV toxicity.")
    assert [mention.sense for mention in tagged] == ["intravenous", "intravenous", "grade IV"]


def test_correcting_a_stray_mention_leaves_its_documents_definition_alone():
    route = documents("drug", 60, term="IV", define="intravenous")
    numeral = [text.replace(" IV", " grade IV") for text in documents("tumour", 60, term="IV")]
    mixed = route[0] + " Two had grade IV toxicity."
    labels = {("0", mixed.rindex("IV")): "numeral"}
    result = Corpus([mixed, *route[1:], *numeral, *BACKGROUND]).find_senses("IV", labels=labels)
    assert last_senses(result, 120) == ["numeral"] + ["intravenous"] * 59 + ["numeral"] * 60


def test_a_seed_that_only_contains_a_long_form_does_not_take_its_sense():
    seeds = [Seed("brain", "brainta0 braintb1, not peritoneal dialysis")]
    result = Corpus(PARKINSON + DIALYSIS + BACKGROUND).find_senses("PD", seeds=seeds)
    assert last_senses(result, 90)[60:] == ["peritoneal dialysis"] * 30


def test_synonyms_need_words_that_agree():
    assert synonym_odds("radiotherapy", "radiation therapy") > 0
    assert synonym_odds("colorectal cancer", "colorectal carcinoma") > 0
    assert synonym_odds("prostate cancer", "pancreatic cancer") < -5
    assert synonym_odds("intravenous", "intraventricular") < -5
    assert synonym_odds("methionine", "methotrexate") < -5


def test_labels_name_the_senses_and_are_never_overruled():
    texts = documents("brain", 60) + documents("kidney", 30)
    named = {0: "A", 1: "A", 2: "A", 3: "A", 4: "B", 60: "B", 61: "B", 62: "B"}
    labels = {(str(at), texts[at].index("PD")): sense for at, sense in named.items()}
    result = Corpus(texts + BACKGROUND).find_senses("PD", labels=labels)
    assert last_senses(result, 90) == ["A"] * 4 + ["B"] + ["A"] * 55 + ["B"] * 30
    assert result.mentions["source"][4].as_py() == "label"


def test_one_label_renames_its_sense_and_leaves_the_others():
    labels = {("1", PARKINSON[1].index("PD")): "C0030567"}
    result = Corpus(PARKINSON + DIALYSIS + BACKGROUND).find_senses("PD", labels=labels)
    assert last_senses(result, 90) == ["C0030567"] * 60 + ["peritoneal dialysis"] * 30


def test_seeds_name_the_senses_and_keep_their_concepts():
    seeds = [Seed("A", "brainta0 braintb1", "C1"), Seed("B", "kidneyta0"), Seed("C", "unheard")]
    result = Corpus(documents("brain", 60) + documents("kidney", 30) + BACKGROUND).find_senses(
        "PD", seeds=seeds
    )
    assert last_senses(result, 90) == ["A"] * 60 + ["B"] * 30
    assert [sense.concept for sense in result.senses] == ["C1", None, None]
    assert result.tagger.models["PD"].notes == ["no document fits the seeds of 'C'"]


def test_a_saved_model_tags_unseen_text_the_same_in_any_batch(tmp_path):
    result = find_senses(PARKINSON + DIALYSIS + BACKGROUND, "PD")
    result.tagger.save(tmp_path)
    unseen = documents("brain", 9, seed=5) + documents("kidney", 9, seed=5)
    tagged = Tagger.load(tmp_path).tag(unseen)
    assert tagged == result.tagger.tag(unseen)
    assert tagged["sense"].to_pylist() == ["Parkinson's disease"] * 9 + ["peritoneal dialysis"] * 9
    assert tagged["confidence"].to_pylist() == [result.tagger.tag_text(text)[0].confidence for text in unseen]


@pytest.mark.parametrize("block_tokens", [1, 2000, 1 << 20])
def test_terms_tagged_together_get_the_tags_that_each_gets_alone(monkeypatch, block_tokens):
    monkeypatch.setattr("wsd_core.features.contexts.BLOCK_TOKENS", block_tokens)
    bone, scan = documents("bone", 30, "CT", "calcitonin"), documents("scan", 30, "CT", "computed tomography")
    texts = [f"{one} {other}" for one, other in zip(PARKINSON[:30] + DIALYSIS, scan + bone, strict=True)]
    tagger = Corpus(texts + BACKGROUND).fit(["CT", "PD", "term0"])
    unseen = [BACKGROUND[0], "Pupil diameter (PD) on CTs.", *texts[::7], "CT, PDs, term0"]
    alone = [Tagger(tagger.vocabulary, [term], tagger.models).tag(unseen) for term in tagger.terms]
    together = tagger.tag(unseen).to_pylist()
    assert sorted(together, key=repr) == sorted((row for own in alone for row in own.to_pylist()), key=repr)
    assert len({row["sense_id"] for row in together}) >= 6


PIECES = ["PD", "PD", "cell", "the", "Parkinson disease (PD)", "panic disorder (PD)", "rat", "."]


@settings(max_examples=80)
@given(
    st.lists(st.lists(st.sampled_from(PIECES), max_size=6).map(" ".join), max_size=12),
    st.sampled_from([None, 1, 3, 40]),
    st.lists(st.sampled_from("AB"), max_size=4),
)
def test_any_small_corpus_gives_every_mention_a_sense(texts, k, senses):
    corpus = Corpus(texts)
    mentions = corpus.contexts("PD").mentions
    labels = dict(
        zip(zip(map(str, mentions.doc), mentions.start.tolist(), strict=True), senses, strict=False)
    )
    rows = corpus.find_senses("PD", senses=k, labels=labels).mentions.to_pylist()
    assert len(rows) == sum(text.count("PD") for text in texts)
    assert all(row["sense"] and 0 <= row["confidence"] <= 1.001 for row in rows)
    assert [row["sense"] for row in rows[: len(labels)]] == list(labels.values())


@pytest.mark.parametrize("method", ["auto", "sensational"])
@pytest.mark.parametrize(
    "texts", [["PD"], ["PD"] * 30, ["Severe PD in rats."] * 8, ["Severe PD in rats."] * 60]
)
def test_one_mention_or_identical_contexts_are_one_sense(texts, method):
    assert len(find_senses(texts, "PD", method).senses) == 1


@given(st.integers(0, 1000), st.integers(2, 9))
def test_leave_one_out_equals_refitting(seed, n):
    rng = np.random.default_rng(seed)
    points = (rng.random((n, 6)) * (rng.random((n, 6)) < 0.5)).astype(np.float32)
    assert gram(csr_array(points)) == pytest.approx(points @ points.T, abs=1e-5)
    similarity, targets = Similarity([points @ points.T] * 4), rng.random(n)
    kernel = similarity.total.astype(float) + 1
    refitted = kernel[0, 1:] @ np.linalg.solve(kernel[1:, 1:] + RIDGE * np.eye(n - 1), targets[1:])
    assert similarity.influence[0] @ targets == pytest.approx(refitted, abs=1e-3)


def test_calibration_recovers_the_scale_and_biases():
    rng = np.random.default_rng(0)
    scores = rng.normal(size=(6000, 3))
    labels = (softmax(2 * scores + [1, 0, 0]).cumsum(axis=1) < rng.random((6000, 1))).sum(axis=1)
    scale, bias = calibrate(scores, labels)
    assert (scale, bias[0] - bias[1]) == pytest.approx((2, 1), abs=0.15)
