"""The script that a user would write today, on all cores: python benchmarks/peer.py TERMS OUT FILE...

pubmed_parser, one regular expression, then for each term tf-idf and two-cluster k-means, fitted on at most
2,000 abstracts and applied to all.
"""

import random
import re
import sys
from collections import defaultdict
from multiprocessing import Pool
from pathlib import Path

import pandas as pd
import pubmed_parser
from sklearn.cluster import KMeans
from sklearn.feature_extraction.text import TfidfVectorizer
from threadpoolctl import threadpool_limits

TERMS = set(Path(sys.argv[1]).read_text().split())
CANDIDATE = re.compile(r"\b[A-Z][A-Z0-9]+\b")  # far quicker than an alternation of the terms


def read(path):
    found = []
    for article in pubmed_parser.parse_medline_xml(path):
        text = f"{article['title']}\n{article['abstract']}"
        spans = [(match[0], match.start()) for match in CANDIDATE.finditer(text) if match[0] in TERMS]
        found.append((article["pmid"], text, spans))
    return found


def cluster(item):
    term, texts = item
    if len(texts) < 2:
        return term, [0] * len(texts)
    with threadpool_limits(1):
        vectorizer = TfidfVectorizer(stop_words="english")
        sample = vectorizer.fit_transform(random.Random(0).sample(texts, min(len(texts), 2000)))
        model = KMeans(2, n_init=1, random_state=0).fit(sample)
        return term, model.predict(vectorizer.transform(texts))


def main():
    documents, starts = {}, defaultdict(lambda: defaultdict(list))
    with Pool() as pool:
        for found in pool.imap(read, sys.argv[3:]):
            for pmid, text, spans in found:
                documents[pmid] = text
                for term, start in spans:
                    starts[term][pmid].append(start)
        work = ((term, [documents[pmid] for pmid in own]) for term, own in starts.items())
        rows = [
            (term, pmid, start, int(sense))
            for term, senses in pool.imap_unordered(cluster, work)
            for (pmid, own), sense in zip(starts[term].items(), senses, strict=True)
            for start in own
        ]
    pd.DataFrame(rows, columns=["term", "doc_id", "start", "sense"]).to_parquet(sys.argv[2])


if __name__ == "__main__":
    main()
