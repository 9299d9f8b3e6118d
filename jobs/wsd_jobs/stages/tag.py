"""Tag every mention, where its document lies."""

from collections.abc import Iterator

import pyarrow as pa
from pyspark.sql import DataFrame

from wsd_core.features.contexts import Documents
from wsd_core.tagging import MENTIONS, Tagger
from wsd_jobs.stages.arrow import Batches, load_shipped, map_partitions
from wsd_jobs.stages.spans import mentions_in


def tag(documents: DataFrame, vocabulary_file: str, models_file: str) -> DataFrame:
    def work(batches: Iterator[pa.RecordBatch]) -> Batches:
        tagger: Tagger = load_shipped(Tagger.from_files, vocabulary_file, models_file)
        for batch in batches:
            encoded = Documents(batch["text"], tagger.vocabulary, batch["doc_id"])
            yield tagger.tag_mentions(encoded, mentions_in(batch, encoded.tokens, tagger.matcher))

    return map_partitions(documents.drop("year"), work, MENTIONS)
