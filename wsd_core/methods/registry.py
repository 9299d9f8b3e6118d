"""The methods by name. A method is imported when it is chosen, so that listing them costs nothing."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from wsd_core.errors import InputError

if TYPE_CHECKING:
    from wsd_core.methods.base import Method

DEFAULT_METHOD = "auto"
METHODS = {
    "auto": "auto.method:Auto",
    "sensational": "sensational.method:Sensational",
    "kmeans": "kmeans:KMeans",
    "buckshot": "kmeans:Buckshot",
    "agglomerative": "agglomerative:Agglomerative",
    "divisive": "divisive:Divisive",
    "em": "em:ExpectationMaximisation",
    "second-order": "second_order:SecondOrder",
    "one-sense": "one_sense:OneSense",
    "yarowsky": "bootstrapping.yarowsky:Yarowsky",
    "cotrain": "bootstrapping.cotrain:CoTrain",
    "dkpca": "kernels.dkpca:DKPCA",
    "kpca": "kernels.kpca:KPCA",
    "svm": "kernels.svm:SVM",
    "naive-bayes": "naive_bayes:NaiveBayes",
}


def method_class(name: str) -> type["Method"]:
    if name not in METHODS:
        raise InputError(f"unknown method {name!r}; choose one of {', '.join(METHODS)}")
    module, _, attribute = METHODS[name].partition(":")
    return getattr(import_module(f"{__package__}.{module}"), attribute)


def method_name(method: "Method") -> str:
    """The name in the registry; for a class from elsewhere, its own."""
    kind = type(method)
    place = f"{kind.__module__.removeprefix(f'{__package__}.')}:{kind.__name__}"
    return next((name for name in METHODS if METHODS[name] == place), kind.__name__)


def make_method(name: str, senses: int | None = None, seed: int = 0, **settings: Any) -> "Method":
    method = method_class(name)(**settings)
    shared = {"senses": senses, "random_state": seed}
    return method.set_params(**{key: shared[key] for key in method.get_params() if key in shared})
