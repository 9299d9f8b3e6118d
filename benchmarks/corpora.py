"""A corpus of any size: copies of the real files in $WSD_DATA/medline, with fresh PMIDs.

Each copy gets rare words of its own, so that the vocabulary grows as it does in real text.

python benchmarks/corpora.py FOLDER CITATIONS
"""

import argparse
import os
import re
import zlib
from collections import Counter
from collections.abc import Iterable, Sequence
from concurrent.futures import Future, ThreadPoolExecutor
from functools import cache
from itertools import cycle
from pathlib import Path
from typing import NamedTuple

from isal import igzip

CITATION = re.compile(rb"(<PubmedArticle>.*?<PMID[^>]*>)\d+(</PMID>.*?</PubmedArticle>)", re.DOTALL)
PROSE = re.compile(rb"(<(?:AbstractText|ArticleTitle)\b[^>]*>[^<]*)")
WORD = re.compile(rb"(?<= )([a-z]{6,})(?=[ .,])")
FOLDER = Path("build/corpora")
SLOT = b"\x00"  # where a copy's mark goes; XML has no such byte


class Citation(NamedTuple):
    """The XML on each side of the PMID's digits."""

    before: bytes
    after: bytes


def medline_folder() -> Path:
    if not os.environ.get("WSD_DATA"):
        raise SystemExit("set WSD_DATA to the folder that docs/development.md describes")
    return Path(os.environ["WSD_DATA"], "medline")


def _with_slots(citations: list[Citation]) -> list[Citation]:
    """Mark half of the words that occur once. In real text, too, the rarest words are the new ones."""
    prose = b" ".join(text for citation in citations for text in PROSE.findall(citation.after))
    rare = {word for word, n in Counter(WORD.findall(prose)).items() if n == 1 and zlib.crc32(word) % 2}

    def marked(text: re.Match[bytes]) -> bytes:
        return b"".join(piece + SLOT if piece in rare else piece for piece in WORD.split(text[0]))

    return [Citation(before, PROSE.sub(marked, after)) for before, after in citations]


@cache
def real_citations() -> list[list[Citation]]:
    """By file."""
    files = sorted(medline_folder().glob("pubmed*.xml.gz"))
    read = [[Citation(*found) for found in CITATION.findall(igzip.decompress(f.read_bytes()))] for f in files]
    return list(map(_with_slots, read))


def write_file(path: Path, citations: Iterable[Citation], pmids: Sequence[int], mark: bytes = b"") -> None:
    records = [
        b"%b%d%b" % (before, pmid, after) for pmid, (before, after) in zip(pmids, citations, strict=False)
    ]
    xml = b"\n".join(
        [b'<?xml version="1.0" encoding="utf-8"?>\n<PubmedArticleSet>', *records, b"</PubmedArticleSet>\n"]
    )
    (partial := path.with_name(f".{path.name}")).write_bytes(
        igzip.compress(xml.replace(SLOT, mark), 3, mtime=0)
    )
    partial.replace(path)


def make_corpus(folder: Path, citations: int) -> list[Path]:
    """The files, which have the PMIDs 1 to `citations`. They are kept in a subfolder for the next call."""
    folder = folder / str(citations)
    if not (folder / ".finished").exists():
        folder.mkdir(parents=True, exist_ok=True)
        sources, first, writes = cycle(real_citations()), 1, list[Future[None]]()
        with ThreadPoolExecutor(2) as pool:
            while first <= citations:
                source, number = next(sources), len(writes) + 1
                pmids = range(first, min(first + len(source), citations + 1))
                mark = str(number).translate(str.maketrans("0123456789", "bcfgkpqvwx")).encode()
                writes.append(
                    pool.submit(write_file, folder / f"pubmed26n{number:04d}.xml.gz", source, pmids, mark)
                )
                first = pmids.stop
        for write in writes:
            write.result()
        (folder / ".finished").touch()
    return sorted(folder.glob("pubmed*.xml.gz"))


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("folder", type=Path)
    parser.add_argument("citations", type=int)
    print(*make_corpus(**vars(parser.parse_args())), sep="\n")
