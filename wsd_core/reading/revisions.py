"""Which record of an id gives its document, and why each of the others gives none."""

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc

CLASH = "id reused"
_REASONS = pa.array(["revised or deleted later", None, "older version", "repeated", CLASH])


def with_reasons(events: pa.Table) -> pa.Table:
    """Add `reason`, which is null for a document, and for a `CLASH` the `winner`'s file and position.

    `events` has all the records of its ids: `doc_id`, `version`, `file` (in order), `position`, `skipped`,
    and `content`, a hash of the text. The last event for a PMID and version wins, and then the highest
    version that is left. A user's own records have no version: their ids may only repeat with the same text.
    """
    ident = events["doc_id"].combine_chunks().dictionary_encode().indices.to_numpy()
    version = events["version"].fill_null(-1).to_numpy()
    order = np.lexsort((events["position"].to_numpy(), events["file"].to_numpy(), version, ident))
    events, ident, version = events.take(order), ident[order], version[order]
    own, content = version < 0, events["content"].fill_null(0).to_numpy()
    is_last = (np.diff(ident, append=-1) != 0) | (np.diff(version, append=-1) != 0)
    standing, rows = (own | is_last) & events["skipped"].is_null().to_numpy(), np.arange(len(events))
    winners = np.zeros(len(events), np.int64)
    np.maximum.at(winners, ident[standing], rows[standing])
    winner = winners[ident]
    reason = np.select([~standing, winner == rows, ~own, content == content[winner]], range(4), 4)
    places = events.select(["file", "position"]).to_struct_array()
    events = events.append_column("reason", pc.coalesce(events["skipped"], _REASONS.take(reason)))
    return events.append_column("winner", places.take(pa.array(winner, mask=reason != 4)))
