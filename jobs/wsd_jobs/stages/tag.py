"""Tag every mention, where its document lies."""

from collections.abc import Iterator

import numpy as np
import pyarrow as pa

from wsd_core.features.contexts import Documents
from wsd_core.tagging import MENTIONS, Tagger
from wsd_jobs.rows import Batches, Rows
from wsd_jobs.stages.shipping import load_shipped
from wsd_jobs.stages.spans import mentions_in

# These spare counting a join: the document's year, and whether a mention is its first of that sense.
TAGGED = pa.schema([*MENTIONS, ("year", pa.int32()), ("first", pa.bool_())])


def _are_first(doc: np.ndarray, sense_ids: pa.Array) -> np.ndarray:
    sense = sense_ids.dictionary_encode(null_encoding="encode").indices.to_numpy()
    first = np.zeros(len(doc), bool)
    first[np.unique(doc.astype(np.int64) << 32 | sense, return_index=True)[1]] = True
    return first & sense_ids.is_valid().to_numpy(zero_copy_only=False)


def tag(documents: Rows, vocabulary_file: str, models_file: str) -> Rows:
    def work(batches: Iterator[pa.RecordBatch]) -> Batches:
        tagger: Tagger = load_shipped(Tagger.from_files, vocabulary_file, models_file)
        for batch in batches:
            encoded = Documents(batch["text"], tagger.vocabulary, batch["doc_id"])
            mentions = mentions_in(batch, encoded.tokens, tagger.matcher)
            tagged = tagger.tag_mentions(encoded, mentions)
            added = batch["year"].take(mentions.doc), _are_first(mentions.doc, tagged["sense_id"])
            yield pa.record_batch([*tagged.columns, *added], schema=TAGGED)

    return documents.map(work, TAGGED)
