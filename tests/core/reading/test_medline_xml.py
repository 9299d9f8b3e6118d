import gzip
import hashlib
import io
import random
import re
from unittest import mock
from xml.sax.saxutils import escape

import pytest
from hypothesis import given
from hypothesis import strategies as st
from lxml import etree

from wsd_core.reading import xml_chunks
from wsd_core.reading.corpus import read_records
from wsd_core.reading.streams import MAX_RECORD_BYTES

PROLOG = '<?xml version="1.0"?>\n<!DOCTYPE PubmedArticleSet PUBLIC "-//NLM//DTD x//EN" "absent.dtd">\n'


def article(pmid=1, title="Title.", sections=("Text.",), date="<Year>2001</Year>", version=1, after=""):
    abstract = "".join(f'<AbstractText Label="AIM">{section}</AbstractText>\n' for section in sections)
    return (
        f'<PubmedArticle><MedlineCitation><PMID Version="{version}">{pmid}</PMID><Article><Journal>'
        f"<JournalIssue><PubDate>{date}</PubDate></JournalIssue></Journal><ArticleTitle>{title}</ArticleTitle>"
        f"<Abstract>{abstract}<CopyrightInformation>(c) Press</CopyrightInformation></Abstract>"
        f"</Article>{after}"
        "<CommentsCorrections><PMID>999</PMID></CommentsCorrections></MedlineCitation></PubmedArticle>\n"
    )


def medline(*records):
    return f"{PROLOG}<PubmedArticleSet>\n{''.join(records)}</PubmedArticleSet>\n".encode()


def plain_text(element):
    if element is None:
        return ""
    for formula in element.iter("{*}math"):
        etree.strip_elements(formula, "{*}annotation", "{*}annotation-xml", with_tail=False)
        closed = re.sub(r"[\s\u2061-\u2064]", "", "".join(formula.itertext()))
        formula.clear(keep_tail=True)
        formula.text = closed
    return re.sub(r"\s*\n\s*", " ", "".join(element.itertext())).strip()


def plain_citation(top):
    title = plain_text(
        next(iter(top.xpath("Article/ArticleTitle | ArticleTitle") or top.iter("BookTitle")), None)
    )
    others = [other for other in top.findall("OtherAbstract") if other.get("Language", "eng") == "eng"]
    holders = top.xpath("Article/Abstract | Abstract") + others[:1]
    abstracts = [
        " ".join(filter(None, map(plain_text, holder.findall("AbstractText")))) for holder in holders
    ]
    parts = ["" if title == "[Not Available]." else title, next(filter(None, abstracts), "")]
    year = re.search(r"\d{4}", "".join(top.find(".//PubDate").itertext()))
    return "\n".join(filter(None, parts)) or None, year and int(year[0])


def plain_reading(content):
    """The slow, obvious reading: (PMID, version, text, year) for each event."""
    events = []
    kinds = ("PubmedArticle", "PubmedBookArticle", "DeleteCitation")
    for _, record in etree.iterparse(io.BytesIO(content), tag=kinds):
        deleted = record.tag == "DeleteCitation"
        for pmid in record.findall("PMID" if deleted else "*/PMID"):
            found = (None, None) if deleted else plain_citation(pmid.getparent())
            events.append((pmid.text, int(pmid.get("Version", 1)), *found))
        record.clear()
    return events


def events(records):
    return [(record["doc_id"], record["version"], record["text"], record["year"]) for record in records]


@pytest.mark.parametrize(
    ("name", "count"),
    [
        ("medline/pubmed20n0014.xml.gz", 30_000),
        ("medline/pubmed21n1298.xml.gz", 20_808),
        ("formats/efetch.xml", 15),
        ("formats/efetch-mathml.xml", 1),
        ("formats/book-article.xml", 1),
    ],
)
def test_real_files_equal_a_plain_reading(read, data, name, count):
    content = (data / name).read_bytes()
    found = events(read(name, content))
    assert len(found) == count
    assert found == plain_reading(gzip.decompress(content) if name.endswith(".gz") else content)


MARKUP = st.recursive(
    st.text("ab |<&\n\u00a0\u2009α𝛽", max_size=6).map(escape)
    | st.sampled_from(["&#x3b2;", "<!-- </PubmedArticle> & -->", "<![CDATA[</PubmedArticle>&x;]]>"]),
    lambda inner: st.lists(inner, max_size=3).map("".join) | inner.map("<i>{}</i>".format),
    max_leaves=6,
)


@given(st.lists(st.tuples(MARKUP, st.lists(MARKUP, max_size=3)), min_size=1, max_size=5), st.integers(1, 900))
def test_any_markup_and_chunk_size_equal_a_plain_reading(read, parts, chunk_bytes):
    content = medline(*(article(pmid, title, sections) for pmid, (title, sections) in enumerate(parts)))
    with mock.patch.object(xml_chunks, "CHUNK_BYTES", chunk_bytes):
        assert events(read("a.xml", content)) == plain_reading(content)


def test_every_event_comes_in_order(read):
    deletions = '<DeleteCitation><PMID Version="2">7</PMID><PMID>8</PMID></DeleteCitation>'
    records = read("a.xml", medline(article(7, version=2), article(7, "", []), deletions))
    assert [tuple(record.values()) for record in records] == [
        ("7", 2, 1, "Title.\nText.", 2001, None),
        ("7", 1, 2, None, 2001, "no text"),
        ("7", 2, 3, None, None, "deleted"),
        ("8", 1, 4, None, None, "deleted"),
    ]


def other(language):
    return f'<OtherAbstract Language="{language}"><AbstractText>In {language}.</AbstractText></OtherAbstract>'


FORMULA = (
    '<mml:math xmlns:mml="m"> <mml:mi>T</mml:mi>\n <mml:mn>1</mml:mn>'
    "<mml:annotation>T_{1}</mml:annotation></mml:math>"
)


@pytest.mark.parametrize(
    ("fields", "text"),
    [
        ({"sections": ["<i>in</i> <i>vivo</i> CO<sub>2</sub>", "", " Two. "]}, "Title.\nin vivo CO2 Two."),
        ({"sections": []}, "Title."),
        ({"title": "[Not Available]."}, "Text."),
        ({"title": f"Fast {FORMULA} maps"}, "Fast T1 maps\nText."),
        ({"after": other("eng")}, "Title.\nText."),
        ({"sections": [], "after": other("ger")}, "Title."),
        ({"sections": [], "after": other("ger") + other("eng")}, "Title.\nIn eng."),
    ],
)
def test_text(read, fields, text):
    assert read("a.xml", medline(article(**fields)))[0]["text"] == text


@pytest.mark.parametrize(("date", "year"), [("Winter 1998-1999", 1998), ("Spring", None)])
def test_free_text_dates(read, date, year):
    assert read("a.xml", medline(article(date=f"<MedlineDate>{date}</MedlineDate>")))[0]["year"] == year


def test_files_joined_end_to_end_lose_nothing(read):
    joined = gzip.compress(medline(article(1))) + gzip.compress(medline(article(2)))
    assert [record["doc_id"] for record in read("a.xml.gz", joined)] == ["1", "2"]


def test_a_long_file_is_streamed_in_batches():
    stream = io.BytesIO(medline(*map(article, range(10_000))))
    batches = read_records("a.xml", stream)
    first = next(batches)
    assert stream.tell() < len(stream.getvalue()) / 2
    assert len(first) + sum(map(len, batches)) == 10_000


@pytest.mark.parametrize("pack", [bytes, gzip.compress])
def test_a_file_cut_anywhere_is_refused(refusal, pack):
    whole = pack(medline(article(1), article(2)).strip())
    for size in range(len(whole)):
        assert re.search("truncated|no XML element|root element", refusal("a.xml.gz", whole[:size]))


def test_damaged_gzip_is_named_as_the_cause(refusal):
    whole = gzip.compress(medline(*map(article, range(2000))))
    for place in random.Random(0).sample(range(10, len(whole)), 30):
        damaged = whole[:place] + bytes([whole[place] ^ 0xFF]) + whole[place + 1 :]
        assert "gzip" in refusal("a.xml.gz", damaged)


@pytest.mark.parametrize(
    ("content", "cause"),
    [
        (medline(article(title="<i>open"), article()), "malformed XML near byte"),
        (medline(article()) + b"stray", "outside <PubmedArticleSet>"),
        (medline(article()).replace(b"Press", b"\xe9"), "not UTF-8"),
        (medline(article()).decode().encode("utf-16"), "not UTF-8"),
        (medline(article()) + b"\0" + medline(article()), "zero byte"),
        (medline(article(title="&#xD800;")), "not UTF-8"),
        (medline(article(title="a&#0;b")), "'&#0;'"),
        (b'<!DOCTYPE x [<!ENTITY e "text">]>' + medline(article(title="&e;")), "'&e;'"),
        (medline(article(pmid="")), "record 1: no PMID"),
        (medline(article(version="new")), "Version is 'new'"),
        (medline(article(), "<ERROR>busy</ERROR>"), "record 2: <ERROR>"),
        (b"<html><body>Not found</body></html>", "root element is <html>"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_bad_xml(refusal, content, cause):
    assert cause in refusal("a.xml", content)


def test_limits(read, refusal):
    def nested(depth):  # the title itself is five elements down
        return medline(article(title="<i>" * (depth - 5) + "deep" + "</i>" * (depth - 5)))

    assert read("a.xml", nested(100))[0]["text"] == "deep\nText."
    assert "deeper than the limit of 100" in refusal("a.xml", nested(101))
    assert "deeper than the limit of 100" in refusal("a.xml", nested(200_000))
    assert "2,000,000 tags" in refusal("a.xml", medline(article(title="<i/>" * 2_000_001)))
    assert read("a.xml", medline(article(title="x" * (MAX_RECORD_BYTES - 1000))))[0]["skipped"] is None
    assert "limit of 32 MiB" in refusal("a.xml", medline(article(title="x" * (MAX_RECORD_BYTES + 300_000))))


def test_checksums(read, refusal):
    content = gzip.compress(medline(article()))
    digest = hashlib.md5(content).hexdigest()
    for side_file in (f"MD5(a.xml.gz)= {digest}\n", f"{digest.upper()}  a.xml.gz\r\n"):
        assert len(read("a.xml.gz", content, checksum=side_file)) == 1
    assert "checksum doesn't match" in refusal("a.xml.gz", content, checksum=f"MD5(a.xml.gz)= {'0' * 32}")
    assert "no MD5 checksum" in refusal("a.xml.gz", content, checksum="")
