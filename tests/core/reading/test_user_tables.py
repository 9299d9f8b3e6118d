import json

import pytest

from wsd_core.errors import InputError
from wsd_core.reading.seeds import read_seeds
from wsd_core.reading.spans import LABELS, read_labels, read_mentions
from wsd_core.reading.terms import read_terms
from wsd_core.text.terms import Term

SPAN = "term,doc_id,start,end"


def rows(table):
    return [tuple(row.values()) for row in table.to_pylist()]


def test_terms_typed_by_hand(saved):
    names = ["term", "NA", "null", "C++", "Na/K", "1,25-D", "t(9;22)", "heart attack", "Ph", "PH"]
    typed = "\ufeff" + " \r\n\r\n ".join(names).replace("t a", "t\u00a0 a") + "\r\n# again\r\nNA"
    assert read_terms(saved("terms.txt", typed)) == [Term(name) for name in names]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("t.csv", 'term,aliases,case,senses,mentions\nPD,"P.D., 1,25-D",yes,3,90\nNA,,,,\nPD,,,,\n'),
        ("t.csv", "My terms;;;\n;;;\nSenses;Term;Aliases;Case\n3,0;PD;P.D.|1,25-D;TRUE\n;NA\n"),
        ("t.txt", "TERM\taliases\tcase\tsenses\nPD\tP.D.; 1,25-D\t1\t3\nNA\n"),
        (
            "t.jsonl",
            '{"term": "PD", "aliases": ["P.D.", "1,25-D"], "case": true, "senses": 3}\n{"term": "NA"}',
        ),
    ],
)
def test_terms_with_settings(saved, name, content):
    assert read_terms(saved(name, content)) == [Term("PD", ("P.D.", "1,25-D"), True, 3), Term("NA")]


@pytest.mark.parametrize("header", ["", "Term\n"])
def test_one_column_of_terms(saved, header):
    assert read_terms(saved("t.csv", f'{header}PD\n"1,25-D"\n')) == [Term("PD"), Term("1,25-D")]


def test_mentions_drop_exact_repeats(saved):
    lines = [json.dumps({"term": "PD", "doc_id": 7, "start": 0, "end": end}) for end in (3, 2, 3)]
    assert rows(read_mentions(saved("m.jsonl", "\n".join(lines)))) == [
        ("PD", "7", 0, 3, 1),
        ("PD", "7", 0, 2, 2),
    ]


def test_labels_from_a_review_sheet(saved):
    sheet = (
        "Term;Doc ID;Start;End;context;Sense\r\nPD;007;0;2;x; dialysis \r\nPD;007;5;7;x;\r\n"
        "'+ve;'-1;0;3.0;x;'=high\r\nPD;007;0;2;y;dialysis\r\nPD;8;0;2;x;'tis\r\n"
    )
    assert rows(read_labels(saved("l.csv", sheet))) == [
        ("PD", "007", 0, 2, 2, "dialysis"),
        ("+ve", "-1", 0, 3, 4, "=high"),
        ("PD", "8", 0, 2, 6, "'tis"),
    ]


def test_one_sense_typed_in_several_ways(saved):
    typed = ["Ménière disease", "ménière\u00a0disease", "me\u0301nie\u0300re  disease", "other"]
    sheet = "".join(f"MD,{doc_id},0,2,{sense}\n" for doc_id, sense in enumerate(typed))
    labels = read_labels(saved("l.csv", f"{SPAN},sense\n{sheet}PD,9,0,2,Other\n"))
    assert labels["sense"].to_pylist() == [*["ménière disease"] * 3, "other", "Other"]


def test_an_unfilled_sheet_has_no_labels(saved):
    assert read_labels(saved("l.csv", f"{SPAN},sense\nPD,1,0,2,\n")) == LABELS.empty_table()


def test_seeds(saved):
    sheet = 'term, sense, text, CUI\ncold, illness, "cough, virus", C0009443\n'
    sheet += 2 * "cold, chill, ice\n"
    assert rows(read_seeds(saved("s.csv", sheet))) == [
        ("cold", "illness", "cough, virus", "C0009443", 2),
        ("cold", "chill", "ice", None, 3),
    ]


@pytest.mark.parametrize(
    ("read", "name", "content", "cause"),
    [
        (read_terms, "t.txt", "\n \n", "holds no terms"),
        (read_terms, "t.txt", "PD, AD, MS\n", "one term a line"),
        (read_terms, "t.csv", "word;senses\nPD;2\n", "line 1: several cells"),
        (read_terms, "t.csv", "term,senses\nPD,2\nPD,3\n", "line 3: 'PD' is also on line 2"),
        (read_terms, "t.csv", "term,senses\nPD,0\n", "at least 1"),
        (read_terms, "t.csv", "term,case\nPD,upper\n", "case is 'upper'"),
        (read_mentions, "m.csv", f"{SPAN}\n", "holds no mentions"),
        (read_mentions, "m.csv", "term,doc_id,start\nPD,1,0\n", "no column 'end'"),
        (read_mentions, "m.csv", f"{SPAN}\nPD,1,-1,2\n", "line 2: the span -1 to 2 is negative"),
        (read_mentions, "m.csv", f"{SPAN}\nPD,1,2,2\n", "empty"),
        (read_mentions, "m.csv", f"{SPAN}\nPD,1,1.000,1.002\n", "start is '1.000'"),
        (read_mentions, "m.csv", f"{SPAN}\nPD,1,0,99999999999\n", "nine plain digits"),
        (read_labels, "l.csv", f"{SPAN},sense\nPD,1,0,2,a\n\nPD,1,0,2,b\n", "lines 2 and 4.* 'a' and 'b'"),
        (read_labels, "l.jsonl", '{"term": "PD", "doc_id": 1, "start": 0, "end": 2}', "no column 'sense'"),
        (read_labels, "l.csv", "", "holds no labels"),
        (read_seeds, "s.csv", "term,sense,text\ncold,chill,\n", "line 2: no text"),
    ],
)
def test_refusals(saved, read, name, content, cause):
    with pytest.raises(InputError, match=f"{name}.*{cause}"):
        read(saved(name, content))


def test_a_missing_file(tmp_path):
    with pytest.raises(InputError, match=r"absent\.txt: No such file"):
        read_terms(tmp_path / "absent.txt")
