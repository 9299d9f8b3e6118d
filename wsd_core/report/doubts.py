"""A sample's least certain mentions. They are stored with the model, so the report reads no corpus text."""

from typing import Any

import numpy as np

from wsd_core.features.contexts import Contexts
from wsd_core.models.model import Tags
from wsd_core.naming import snippet
from wsd_core.sampling import lowest_ranks

DOUBTS, DOUBTFUL_BELOW = 6, 0.9


def least_certain(contexts: Contexts, tags: Tags) -> list[dict[str, Any]]:
    """Least certain first, and one from each document."""
    rows = lowest_ranks(contexts.discourse, tags.confidence, 1)
    rows = rows[np.argsort(tags.confidence[rows], kind="stable")[:DOUBTS]]
    rows = rows[tags.confidence[rows] < DOUBTFUL_BELOW]
    documents, mentions = contexts.documents, contexts.mentions.take(rows)
    return [
        {
            "doc_id": documents.ids[doc].as_py(),
            "text": snippet(documents.texts[doc].as_py(), start, end),
            "sense": int(tags.sense[row]),
            "confidence": round(float(tags.confidence[row]), 2),
        }
        for row, doc, start, end in zip(rows, mentions.doc, mentions.start, mentions.end, strict=True)
    ]
