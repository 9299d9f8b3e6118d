"""A long form's words, freed of the differences that never change its meaning."""

import re
import unicodedata
from functools import lru_cache

from wsd_core.definitions.characters import greek_name

CACHE_SIZE = 1 << 16

_NUMBERS = {"i": "1", "ii": "2", "iii": "3", "iv": "4", "one": "1", "two": "2", "three": "3", "four": "4"}
_PLURALS = (
    (r"(?<=..)ies$", "y"),
    (r"(ss|x|ch|sh)es?$", r"\1"),
    (r"(?<=..)us(es?)?$", "i"),
    (r"(?<=..)sis$", "se"),
    (r"(?<=...)(ums?|ae)$", "a"),
    (r"(ind|vert|cort)ices$", r"\1ex"),
    (r"(matr|hel|append|cerv|var)ices$", r"\1ix"),
    (r"(?<=..[^si])s$(?<!trans)", ""),
    (r"(chondri|gangli|criteri|zo)on$", r"\1a"),
)
_AMERICAN = (
    (r"[ao]+e(?=.)", "e"),
    (r"(?<=..)our", "or"),
    (r"(?<=...[iy])z(?=e|ing|a)", "s"),
    (r"(?<=..[tb])re$", "er"),
    (r"sulph", "sulf"),
    (r"leuc", "leuk"),
    (r"ll(?=ed$|ing$|er$|or$)", "l"),
    (r"(og)ue$|(gram)me$", r"\1\2"),
    (r"ence$", "ense"),
    (r"^grey$", "gray"),
    (r"^ageing$", "aging"),
)
_SUFFIX = (
    r"(?:(?:er)?is(?:ed|ing|ation|e)|(?:ic|ion|ist|i)?al|ic|is|ive|ivity|ility|ity|(?:er|ion)?(?:ing|ed|oi)|ion"
    r"|ory?|[ae]n(?:t|[cs]e|cy)|ioi|ian|[ae]r|ism|ia|[aei]|(?<=.....)y)?(?:ly)?"
)


@lru_cache(CACHE_SIZE)
def _plain(word: str) -> str:
    for pattern, replacement in _PLURALS + _AMERICAN:
        word = re.sub(pattern, replacement, word)
    return _NUMBERS.get(word, word)


def written_words(long_form: str) -> list[str]:
    """Words and numbers in their own case, with Greek spelled out and no accents, possessives or asides."""
    if not long_form.isascii():
        long_form = unicodedata.normalize("NFKD", re.sub("[’′´]", "'", long_form).replace("ß", "β"))
        long_form = "".join(
            f" {name} " if (name := greek_name(c)) else c for c in long_form if not unicodedata.combining(c)
        )
    long_form = re.sub(r"'[sS]\b|(?<=\s)[(\[][^\s()\[\]]+[)\]](?=[\s-])", "", long_form)
    return re.findall(r"[^\W\d_]+|\d+|\+", long_form)


@lru_cache(CACHE_SIZE)
def plain_words(long_form: str) -> tuple[str, ...]:
    """Each written word in lower case, with one spelling for singular and plural, British and American."""
    return tuple(_plain(word.lower()) for word in written_words(long_form))


@lru_cache(CACHE_SIZE)
def stem(word: str) -> str:
    """A plain word without its inflection or derivation. Chemical and clinical endings (-ase, -itis) stay."""
    word = re.sub(r"cular(?=$|ly)", "cle", re.sub(r"ously$", "oi", word))
    word = re.sub(f"(?<=....){_SUFFIX}$|(?<=^...)(al|i)$", "", word, count=1)
    word = re.sub(r"(?<=...[oye])s$", "t", word)  # sclerosis, sclerotic
    return re.sub(r"(?<=..o)(scop|gram|graph)$", "graph", word)
