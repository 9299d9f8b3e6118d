import pytest
from hypothesis import given
from hypothesis import strategies as st

from wsd_core.definitions.long_forms import group_long_forms, long_form_key, long_form_similarity

WORDS = [
    "heart",
    "hearts",
    "rate",
    "HR",
    "of",
    "type",
    "1",
    "2",
    "α",
    "variability",
    "variabilty",
    "non",
    "-",
]
long_forms = st.lists(st.sampled_from(WORDS) | st.text(max_size=4), max_size=4).map(" ".join)


@pytest.mark.parametrize(
    "forms",
    [
        ("Parkinson's disease", "Parkinson disease", "PARKINSON’S DISEASE", "Parkinsons disease"),
        ("nanoparticles", "nanoparticle", "nano-particles", "nano particle"),
        ("tumour necrosis factor-α", "Tumor necrosis factor alpha"),
        ("gastro-oesophageal reflux", "gastroesophageal reflux"),
        ("randomised trials", "randomized trial"),
        ("haemoglobin", "hemoglobin"),
        ("muscle fibres", "muscle fiber"),
        ("Ménière disease", "Meniere disease"),
        ("areas under the curve", "area under the curves"),
        ("antibodies", "antibody"),
        ("viruses", "virus"),
        ("nuclei", "nucleus"),
        ("analyses", "analysis"),
        ("cardiac indices", "cardiac index", "cardiac indexes"),
        ("bacteria", "bacterium"),
        ("abscesses", "abscess"),
        ("angiotensin II", "angiotensin-2"),
    ],
)
def test_variants_share_a_key(forms):
    assert len(set(map(long_form_key, forms))) == 1


@pytest.mark.parametrize(
    ("short_form", "common", "rare"),
    [
        ("IV", "intravenous", "intravenously"),
        ("CT", "computed tomography", "computerised tomographic"),
        ("EM", "electron microscopy", "electron microscope"),
        ("EM", "electron microscopy", "electron micrographs"),
        ("LV", "left ventricle", "left ventricular"),
        ("CI", "confidence interval", "conficence interval"),
        ("RA", "retinoic acid", "retionic acid"),
        ("PD", "progressive disease", "disease progression"),
        ("QOL", "quality of life", "life quality"),
        ("MAP", "mean arterial pressure", "mean arterial blood pressure"),
        ("MRI", "magnetic resonance imaging", "magnetic resonance"),
        ("ABPM", "ambulatory blood pressure monitoring", "ambulatory BP monitoring"),
        ("ABPM", "ambulatory BP monitoring", "ambulatory blood pressure monitoring"),
        ("CSF", "cerebrospinal fluid", "cerebral spinal fluid"),
        ("E2", "estradiol", "17β-oestradiol"),
    ],
)
def test_one_sense(short_form, common, rare):
    assert group_long_forms(short_form, {rare: 1, common: 20}) == [[common, rare]]


@pytest.mark.parametrize("count", [1, 19])
@pytest.mark.parametrize(
    ("short_form", "common", "rare"),
    [
        ("HT", "hypertension", "hypotension"),
        ("IV", "intravenous", "intraventricular"),
        ("PD", "Parkinson disease", "progressive disease"),
        ("DM", "type 2 diabetes mellitus", "type 1 diabetes mellitus"),
        ("DM", "diabetes mellitus type II", "diabetes mellitus type I"),
        ("HV", "hepatitis B virus", "hepatitis C virus"),
        ("SN", "sodium nitrate", "sodium nitrite"),
        ("MA", "microalbuminuria", "macroalbuminuria"),
        ("UO", "ureteral obstruction", "urethral obstruction"),
        ("ATP", "adenosine triphosphate", "adenosine triphosphatase"),
        ("SCC", "small cell carcinoma", "non-small cell carcinoma"),
        ("AA", "amyloid A", "anti-amyloid A"),
        ("HC", "hair cells", "hairy cells"),
        ("PS", "polystyrene", "polystyrene sphere"),
        ("AA", "afferent arteriole", "efferent arteriole"),
    ],
)
def test_two_senses(short_form, common, rare, count):
    assert group_long_forms(short_form, {rare: count, common: 20}) == [[common], [rare]]


@pytest.mark.parametrize("count", [1, 4, 9])
@pytest.mark.parametrize(
    ("short_form", "vague", "first", "second"),
    [
        ("CHD", "heart disease", "coronary heart disease", "congenital heart disease"),
        ("DM", "diabetes mellitus", "type 2 diabetes mellitus", "type 1 diabetes mellitus"),
    ],
)
def test_a_vague_form_does_not_chain_two_senses(short_form, vague, first, second, count):
    groups = group_long_forms(short_form, {vague: count, first: 5, second: 3})
    assert not any(first in group and second in group for group in groups)


@given(st.dictionaries(long_forms, st.integers(1, 30), max_size=12))
def test_groups_are_a_ranked_partition_whatever_the_order_given(counts):
    groups = group_long_forms("HRV", counts)
    assert groups == group_long_forms("HRV", dict(reversed(counts.items())))
    assert sorted(form for group in groups for form in group) == sorted(counts)
    sizes = [[counts[form] for form in group] for group in groups]
    assert sizes == sorted((sorted(size, reverse=True) for size in sizes), key=sum, reverse=True)
    assert sum(len(set(map(long_form_key, group))) for group in groups) == len(
        set(map(long_form_key, counts))
    )


def test_similarity_is_the_share_of_content_words():
    assert long_form_similarity("cancer of the prostate", "Prostatic cancers") == 1
    assert long_form_similarity("prostate cancer", "prostate carcinoma") == 0.5
    assert long_form_similarity("heart rate", "hazard ratio") == 0


@given(long_forms, long_forms)
def test_similarity_is_symmetric_and_bounded(a, b):
    assert 0 <= long_form_similarity(a, b) == long_form_similarity(b, a) <= 1
