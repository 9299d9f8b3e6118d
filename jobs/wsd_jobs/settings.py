"""Settings: flags override a TOML file, which overrides the defaults. They are checked once, here."""

import tomllib
from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from pathlib import Path
from typing import TYPE_CHECKING, Any, Literal, get_type_hints

from pydantic import BaseModel, ConfigDict, Field, TypeAdapter, ValidationError

from wsd_core.errors import InputError
from wsd_core.features.vocabulary import MAX_WORDS
from wsd_core.methods.registry import DEFAULT_METHOD, METHODS, make_method, method_class
from wsd_core.sampling import SAMPLE_SIZE
from wsd_core.text.terms import Term

if TYPE_CHECKING:
    from wsd_core.methods.base import Method


class Settings(BaseModel):
    model_config = ConfigDict(extra="forbid", strict=True, frozen=True)

    method: str = DEFAULT_METHOD
    senses: int | None = Field(default=None, ge=1, le=1000)
    sample_size: int = Field(default=SAMPLE_SIZE, ge=1)
    seed: int = Field(default=0, ge=0, lt=2**32)
    max_words: int = Field(default=MAX_WORDS, ge=1)
    refit_growth: float = Field(default=0.25, ge=0)
    discover_abbreviations: int = Field(default=1000, ge=0, le=10**6)
    discover_words: int = Field(default=0, ge=0)
    columns: dict[Literal["id", "text", "title", "year"], str] = {}
    methods: dict[str, dict[str, Any]] = {}  # in a file, each is a table named after its method
    master: str | None = None
    shards: int | None = Field(default=None, ge=1)
    spark: dict[str, str | int | float | bool] = {}

    def method_for(self, term: Term) -> "Method":
        senses = term.senses or self.senses
        return make_method(self.method, senses, self.seed, **self.methods.get(self.method, {}))


def _unknown(key: str, known: Sequence[str]) -> str:
    close = get_close_matches(key, known, n=1)
    hint = f"did you mean {close[0]!r}?" if close else f"known: {', '.join(known) or 'none'}"
    return f"unknown setting {key!r} ({hint})"


def _check_method(name: str, values: Mapping[str, Any]) -> None:
    method = method_class(name)
    types = get_type_hints(method.__init__)
    known = [key for key in method().get_params() if key not in ("senses", "random_state")]
    for key, value in values.items():
        if key not in known:
            raise InputError(f"{name}: {_unknown(key, known)}")
        try:
            TypeAdapter(types[key]).validate_python(value, strict=True)
        except ValidationError as error:
            raise InputError(f"{name}.{key} = {value!r}: {error.errors()[0]['msg']}") from None
    method(**values).check_settings()


def _checked(values: Mapping[str, Any]) -> Settings:
    general = {key: value for key, value in values.items() if key not in METHODS}
    known = [*Settings.model_fields.keys() - {"methods"}]
    for key in sorted(general.keys() - set(known)):
        raise InputError(_unknown(key, sorted([*known, *METHODS])))
    try:
        settings = Settings(**general, methods={key: values[key] for key in METHODS if key in values})
    except ValidationError as error:
        problem = error.errors()[0]
        raise InputError(f"{problem['loc'][0]} = {problem['input']!r}: {problem['msg']}") from None
    if settings.method not in METHODS:
        method_class(settings.method)
    for name, own in settings.methods.items():
        _check_method(name, own)
    return settings


def _read_file(path: Path) -> dict[str, Any]:
    try:
        return tomllib.loads(path.read_text("utf-8-sig"))
    except (tomllib.TOMLDecodeError, UnicodeDecodeError) as error:
        raise InputError(f"not TOML: {error}") from None


def _read_override(override: str) -> dict[str, Any]:
    key, equals, text = override.partition("=")
    if not equals:
        raise InputError("write it as KEY=VALUE")
    table, _, inner = key.strip().partition(".")
    try:
        value = text if table in ("columns", "spark") else tomllib.loads(f"value = {text}")["value"]
    except tomllib.TOMLDecodeError:
        value = text  # a string, whose quotes the shell took
    return {table: {inner: value} if inner else value}


def load_settings(file: Path | None, overrides: Sequence[str], flags: Mapping[str, Any]) -> Settings:
    layers: list[tuple[str, Any]] = [(str(file), file)] if file else []
    layers += [(f"--set {override}", override) for override in overrides]
    layers += [(f"--{flag}", {flag: value}) for flag, value in flags.items() if value is not None]
    values: dict[str, Any] = {}
    settings = Settings()
    for source, layer in layers:
        try:
            if not isinstance(layer, dict):
                layer = _read_file(layer) if isinstance(layer, Path) else _read_override(layer)
            for key, value in layer.items():
                both_tables = isinstance(value, dict) and isinstance(values.get(key), dict)
                values[key] = values[key] | value if both_tables else value
            settings = _checked(values)
        except InputError as error:
            raise InputError(f"{source}: {error}") from None
    return settings
