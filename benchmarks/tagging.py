"""Fitting and tagging in the library, on one core: WSD_DATA=... python benchmarks/tagging.py"""

import os
import sys
import time
from importlib.util import find_spec
from pathlib import Path
from statistics import median
from tempfile import TemporaryDirectory

import pyarrow as pa
from threadpoolctl import threadpool_limits

from wsd_core import Corpus, Tagger
from wsd_core.fitting import fit_term
from wsd_core.methods.registry import DEFAULT_METHOD, make_method

sys.path.append(str(Path(__file__).parents[1] / "training"))
from pseudo_words import read_abstracts


def seconds(work, repeats=3):
    work()
    times = []
    for _ in range(repeats):
        started = time.process_time()
        work()
        times.append(time.process_time() - started)
    return median(times)


def fitting(corpus):
    for term in ("CI", "DNA", "cells", "pressure", "growth"):
        sample, supervision = corpus.sample(corpus.contexts(term))
        took = seconds(lambda: fit_term(sample, make_method(DEFAULT_METHOD), supervision))  # noqa: B023
        print(f"fit {term}, {sample.n_discourses:,} documents: {took:.3f} s")


def tagging(name, tagger, texts):
    column = pa.array(texts)
    rate = len(texts) / seconds(lambda: tagger.tag(column))
    one = median(seconds(lambda: tagger.tag_text(text)) for text in texts[:: len(texts) // 300])  # noqa: B023
    print(f"tag {name}: {rate:,.0f} abstracts/s; one abstract in {1000 * one:.2f} ms")


def adeft(result, texts):
    """Adeft's classifier alone, trained on the same term's senses."""
    if not find_spec("adeft"):
        print("to compare with Adeft, pip install adeft")
        return
    from adeft.modeling.classify import AdeftClassifier

    senses = dict(zip(*result.mentions.select(["doc_id", "sense"]).to_pydict().values(), strict=True))
    classifier = AdeftClassifier(["CT"], [result.senses[0].name])
    classifier.train(texts, [sense == result.senses[0].name for sense in senses.values()])
    rate = 5 * len(texts) / seconds(lambda: classifier.predict_proba(5 * texts))
    print(f"Adeft, the same term and abstracts: {rate:,.0f} abstracts/s")


def main():
    data = Path(os.environ["WSD_DATA"])
    texts = read_abstracts(data)
    corpus = Corpus(texts)
    fitting(corpus)
    with TemporaryDirectory() as folder:
        result = corpus.find_senses("CT")
        result.tagger.save(f"{folder}/one")
        mentioning = [texts[int(doc)] for doc in result.mentions["doc_id"].unique().to_pylist()]
        tagging("one term, every abstract mentions it", Tagger.load(f"{folder}/one"), mentioning * 20)
        adeft(result, mentioning)
        corpus.fit((data / "medline/terms-1000.txt").read_text().split()).save(f"{folder}/all")
        tagging("1,000 terms, all abstracts", Tagger.load(f"{folder}/all"), texts)


if __name__ == "__main__":
    pa.set_cpu_count(1)
    with threadpool_limits(1):
        main()
