"""MEDLINE XML: baseline, update and efetch files, with journal and book articles."""

import re
from collections.abc import Iterator
from itertools import count
from typing import BinaryIO, NamedTuple

from pugixml import pugi

from wsd_core.errors import InputError
from wsd_core.reading.records import Record, citation
from wsd_core.reading.xml_chunks import read_trees, select, string

ROOT = "PubmedArticleSet"


class _Layout(NamedTuple):
    """Where a kind of record keeps its fields, as XPaths from the record."""

    fields: str  # PMID|version|date|title in one call, since calls cost more than the parsing does
    abstract: str
    other_abstract: str


def _layout(top: str, date: str, title: str, abstract: str) -> _Layout:
    return _Layout(
        f"concat({top}/PMID, '|', {top}/PMID/@Version, '|', translate({top}/{date}, '|', ' '), '|', {title})",
        f"{top}/{abstract}/AbstractText",
        f"{top}/OtherAbstract[not(@Language) or @Language = 'eng'][1]/AbstractText",
    )


_LAYOUTS = {
    "PubmedArticle": _layout(
        "MedlineCitation",
        date="Article/Journal/JournalIssue/PubDate/*[self::Year or self::MedlineDate]",
        title="MedlineCitation/Article/ArticleTitle",
        abstract="Article/Abstract",
    ),
    "PubmedBookArticle": _layout(
        "BookDocument",
        date="Book/PubDate/*[self::Year or self::MedlineDate]",
        title="BookDocument/ArticleTitle | BookDocument[not(ArticleTitle)]/Book/BookTitle",
        abstract="Abstract",
    ),
}
_FORMULAS = " | ".join(
    f"/*/*/{holder}/descendant::*[local-name() = 'math']"
    for holder in (
        "MedlineCitation/Article/ArticleTitle",
        "MedlineCitation/Article/Abstract",
        "MedlineCitation/OtherAbstract",
        "BookDocument",
    )
)


def read_medline_xml(name: str, stream: BinaryIO) -> Iterator[Record]:
    positions = count(1)
    for tree in read_trees(name, stream, ROOT, [*_LAYOUTS, "DeleteCitation"]):
        _close_up_formulas(tree)
        for element in select(tree, "/*/*"):
            kind = element.name()
            if kind in _LAYOUTS:
                yield _citation(name, element, _LAYOUTS[kind], next(positions))
            elif kind == "DeleteCitation":
                yield from (_deletion(name, pmid, next(positions)) for pmid in select(element, "PMID"))
            else:
                raise InputError(f"{name}, record {next(positions)}: <{kind}> is not a MEDLINE record")


def _citation(name: str, element: pugi.XMLNode, layout: _Layout, position: int) -> Record:
    pmid, version, date, title = string(element, layout.fields).split("|", 3)
    abstract = _sections(element, layout.abstract) or _sections(element, layout.other_abstract)
    return citation(*_key(name, position, pmid, version), position, _one_line(title), abstract, date)


def _deletion(name: str, pmid: pugi.XMLNode, position: int) -> Record:
    return Record(
        *_key(name, position, string(pmid), string(pmid, "@Version")), position, None, None, "deleted"
    )


def _key(name: str, position: int, pmid: str, version: str) -> tuple[str, int]:
    pmid, version = pmid.strip(), version.strip() or "1"
    if not pmid:
        raise InputError(f"{name}, record {position}: no PMID")
    if not version.isdecimal() or len(version) > 9:
        raise InputError(f"{name}, record {position}: the PMID's Version is {version[:20]!r}, not a number")
    return pmid, int(version)


def _sections(element: pugi.XMLNode, path: str) -> str:
    return " ".join([text for section in select(element, path) if (text := _one_line(string(section)))])


def _one_line(text: str) -> str:
    """Line breaks are the file's layout, and a document's one newline must mark the end of its title."""
    if "\n" in text:
        return " ".join(filter(None, map(str.strip, text.split("\n"))))
    return text.strip()


def _close_up_formulas(tree: pugi.XMLDocument) -> None:
    """Make MathML one word (`T1`, not `T 1`), without the TeX source that some publishers attach."""
    for formula in select(tree, _FORMULAS):
        # Nodes are only emptied, never removed, so that a formula nested in this one stays valid.
        for source in select(formula, ".//*[starts-with(local-name(), 'annotation')]//text()"):
            source.set_value("")
        for text in select(formula, ".//text()"):
            text.set_value(re.sub(r"[\s\u2061-\u2064]+", "", text.value()))
