"""Word senses in biomedical text, on one machine and with no Java."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from wsd_core.corpus import Corpus, find_senses
    from wsd_core.errors import InputError
    from wsd_core.tagging import Tagger
    from wsd_core.text.terms import Seed, Term

__all__ = ["Corpus", "InputError", "Seed", "Tagger", "Term", "find_senses"]

_MODULES = {
    "Corpus": "corpus",
    "InputError": "errors",
    "Seed": "text.terms",
    "Tagger": "tagging",
    "Term": "text.terms",
    "find_senses": "corpus",
}


def __getattr__(name: str) -> Any:
    # Imported on first use: `wsd --help` shouldn't wait for Numba and scikit-learn.
    if name not in _MODULES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_MODULES[name]}"), name)
