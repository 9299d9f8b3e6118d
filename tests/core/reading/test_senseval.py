import pytest

from wsd_core import InputError
from wsd_core.reading.senseval import read_senseval

UNTIDY = """<lexelt item="line-n">
<instance id="1"><answer instance="1" senseid="phone"/><answer instance="1" senseid="cord"/>
<context> <s> Café R&D said 1 < 2 </s> <@> <s> the <head>lines</head> &amp; poles died </s>
</context></instance>
<instance id="2"><answer senseid="U"/><context><head>Line</head> up, line up</context></instance>
</lexelt><lexelt item='hard-a'><instance id="3"><answer senseid='HARD1'/>
<context><wf pos="DT">a</wf> <head> <wf pos="JJ">hard</wf> </head> task <p="NN"/></context></instance>
</lexelt>
"""


def test_reads_files_that_are_not_well_formed(tmp_path):
    (path := tmp_path / "set.xml").write_text(UNTIDY, encoding="utf-8-sig", newline="\r\n")
    found = list(read_senseval(path))
    assert [(each.term, each.text[each.start : each.end], each.sense) for each in found] == [
        ("line-n", "lines", "phone"),
        ("line-n", "Line", ""),
        ("hard-a", "hard", "HARD1"),
    ]
    assert [found[0].text, found[2].text] == ["Café R&D said 1 < 2 the lines & poles died", "a hard task"]


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (UNTIDY[:-60], "instance 1 of 'hard-a': has no whole <context>"),
        (UNTIDY.replace("<head>Line</head>", ""), "instance 2 of 'line-n': has no <head>"),
        ("<lexelt>", "has no item"),
    ],
)
def test_damage_is_named(tmp_path, content, message):
    (path := tmp_path / "set.xml").write_text(content)
    with pytest.raises(InputError, match=message):
        list(read_senseval(path))
