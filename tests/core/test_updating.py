from wsd_core.updating import label_holds, model_holds, statistics_hold


def test_a_model_holds_until_its_mentions_have_changed_enough():
    assert [now for now in range(20) if model_holds(8, now, 0.25)] == [6, 7, 8, 9, 10]
    assert model_holds(0, 0, 0.25) and not model_holds(0, 1, 99) and not model_holds(1, 0, 99)


def test_statistics_hold_until_the_corpus_has_doubled_or_halved():
    assert [now for now in range(20) if statistics_hold(4, now)] == [3, 4, 5, 6, 7]


def test_a_label_holds_while_its_place_and_surroundings_do():
    text = "a" * 150 + " PD " + "b" * 150
    assert label_holds(text, "c" + text[1:] + " More.", 151, 153)
    assert not any(label_holds(text, now, 151, 153) for now in ("c" + text, text[:160], ""))
