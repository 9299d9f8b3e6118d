"""Reading the same real abstracts in each format, on one core: WSD_DATA=... python benchmarks/formats.py"""

import csv
import io
import json
import sys
import time
from html import escape
from pathlib import Path

import pyarrow as pa
import pyarrow.parquet as pq
from labelled_sets import data_folder

from wsd_core.reading.corpus import read_records

sys.path.append(str(Path(__file__).parents[1] / "training"))
from pseudo_words import read_abstracts


def files(texts):
    rows = [(str(at), "A title.", " ".join(text.split())) for at, text in enumerate(texts, 1)]
    table = pa.table(list(zip(*rows, strict=True)), ["id", "title", "text"])
    yield "a.jsonl", "".join(json.dumps(row) + "\n" for row in table.to_pylist()).encode()
    csv.writer(sheet := io.StringIO()).writerows([table.column_names, *rows])
    yield "a.csv", sheet.getvalue().encode()
    pq.write_table(table, parquet := io.BytesIO())
    yield "a.parquet", parquet.getvalue()
    yield (
        "a.nbib",
        "".join(f"PMID- {at}\nTI  - {title}\nAB  - {text}\n\n" for at, title, text in rows).encode(),
    )
    yield "a.pubtator", "".join(f"{at}|t|{title}\n{at}|a|{text}\n\n" for at, title, text in rows).encode()
    passage = "<passage><offset>0</offset><text>{}</text></passage>"
    documents = (f"<document><id>{at}</id>{passage.format(escape(text))}</document>" for at, _, text in rows)
    yield "bioc.xml", f"<collection>{''.join(documents)}</collection>".encode()


def main():
    pa.set_cpu_count(1)
    for name, content in files(read_abstracts(data_folder())):
        started = time.process_time()
        n = sum(map(len, read_records(name, io.BytesIO(content))))
        print(f"{name}: {n:,} abstracts, {n / (time.process_time() - started):,.0f} a second", flush=True)


if __name__ == "__main__":
    main()
