"""SENSATIONAL's growth beside scikit-learn's single link: WSD_DATA=... python benchmarks/sensational.py

A mention's context is half of a real abstract, since the abstracts are too few for 100,000 distinct ones.
"""

import sys
import time
from math import log
from pathlib import Path

from labelled_sets import data_folder
from sklearn.cluster import AgglomerativeClustering
from threadpoolctl import threadpool_limits

from wsd_core import Corpus
from wsd_core.features.vectors import topics
from wsd_core.features.words import weighted_words
from wsd_core.methods.sensational.method import Sensational

sys.path.append(str(Path(__file__).parents[1] / "training"))
from pseudo_words import read_abstracts

SIZES, SINGLE_LINK_UP_TO = (1_000, 3_000, 10_000, 30_000, 100_000), 30_000


def seconds(work, *arguments):
    started = time.process_time()
    work(*arguments)
    return time.process_time() - started


def main():
    abstracts = read_abstracts(data_folder())
    halves = [text[: len(text) // 2] for text in abstracts] + [text[len(text) // 2 :] for text in abstracts]
    everything = Corpus([f"ZQX {text}" for text in halves[: SIZES[-1]]]).contexts("ZQX")
    Sensational().fit(everything.take(everything.discourse < 100))  # loads the compiled code
    for size in SIZES:
        contexts = everything.take(everything.discourse < size)
        took = seconds(Sensational().fit, contexts)
        line = f"{size:>7,}: {took:6.2f} s, {1e6 * took / (size * log(size)):.1f} µs per N log N"
        if size <= SINGLE_LINK_UP_TO:
            points = topics(weighted_words(contexts), contexts.vocabulary)
            line += f"; single link {seconds(AgglomerativeClustering(linkage='single').fit, points):.2f} s"
        print(line, flush=True)


if __name__ == "__main__":
    with threadpool_limits(1):
        main()
