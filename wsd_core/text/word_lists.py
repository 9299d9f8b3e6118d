"""Closed lists of words. They are the project's own, because executors can't download NLTK's."""

# Function words only: "system", "back" and "down" can tell biomedical senses apart.
STOP_WORDS = frozenset(
    """
    a about after again against all also although among an and another any are as at be because been
    before being between both but by can could did do does during each either for from had has have
    having he her here him his how however i if in into is it its itself may me might more most much must
    my neither no nor not of on only or other our s several shall she should since so some such t than
    that the their them then there therefore these they this those though through thus to too upon us
    very via was we were what when where whereas whether which while who whom whose why will with within
    without would yet you your
    """.split()  # noqa: SIM905
)

# Words that can stand in a section label, but don't make one.
SECTION_JOINERS = "and of the for to & / , - main primary secondary key clinical data".split()  # noqa: SIM905

SECTION_WORDS = """
    abstract aim aims analysis approach background case cases conclusion conclusions context criteria
    design discussion evidence experimental exposure exposures extraction findings funding goal goals
    hypothesis implications importance interpretation intervention interventions introduction limitations
    material materials measure measurement measurements measures method methodology methods objective
    objectives observations outcome outcomes participants patient patients population presentation
    procedure procedures purpose purposes rationale registration relevance report research result results
    sample selection setting settings significance sources strategy study subject subjects summary
    synthesis trial unlabelled
    """.split()  # noqa: SIM905

GREEK_LETTERS = "alpha beta gamma delta epsilon zeta eta theta kappa lambda mu sigma tau omega".split()  # noqa: SIM905
