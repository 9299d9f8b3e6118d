"""Terms and seeds, as users list them."""

from dataclasses import dataclass
from typing import NamedTuple


@dataclass(frozen=True)
class Term:
    name: str
    aliases: tuple[str, ...] = ()
    case: bool | None = None  # match by case; by default, only a spelling with a capital does
    senses: int | None = None

    def matches_by_case(self, spelling: str) -> bool:
        return spelling != spelling.lower() if self.case is None else self.case


class Seed(NamedTuple):
    sense: str
    text: str  # cue words or a dictionary definition
    concept: str | None = None
