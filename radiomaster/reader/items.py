"""The units of meaning in a request, and what the reader concludes from them."""

from dataclasses import dataclass, field
from enum import Enum, IntEnum, auto
from typing import Any

from radiomaster.reader.vocabulary import Role, Sense, load_vocabulary


class Weight(IntEnum):
    """Of several values for one setting, the heaviest holds."""

    HISTORY = 0
    ASIDE = 1
    IMPLIED = 2
    STATED = 3


class Place(Enum):
    """Where a word stands, which decides how fully it must be understood."""

    WISH = auto()
    """It describes what is wanted, so it must be accounted for."""
    THING = auto()
    """It is in a wish, but names a thing in the world: "on the lab's old laptop"."""
    REMARK = auto()
    """A reason, a greeting, or a statement about something else."""


@dataclass(eq=False)
class Item:
    """A known phrase, a value, a mark or an unknown word."""

    text: str
    start: int
    end: int
    sense: Sense = field(default_factory=Sense)
    dimension: str | None = None
    """Set for values only: `number`, a unit's dimension, or the kind of a literal."""
    value: Any = None
    spelled: bool = False
    base: int | None = None
    """10 or 16, where the request says so."""
    cue: "Item | None" = None
    role: Role | None = None
    sentence: int = 0
    clause: int = 0
    place: Place = Place.WISH
    wished: bool = False
    """Its statement has a word such as "must" or "want"."""
    told: bool = False
    """Its statement tells of something, and neither asks nor gives a setting its value."""
    ordered: bool = False
    """Its statement is an order or a wish, and so more than a list."""
    negated: bool = False
    weight: Weight = Weight.STATED
    of_others: bool = False
    """It is said of other equipment."""
    bound: str | None = None
    """`ceiling` or `floor`."""
    strict: bool = False
    is_faint: bool = False
    """A name with no quotes that may be a word of the sentence, or may go on."""
    question: str = ""
    """What must be asked before this value is used."""
    used: bool = False
    """A marker or a cue that something has taken its meaning from."""

    def is_a(self, *markers: str) -> bool:
        return not self.sense.markers.isdisjoint(markers)

    def takes(self, *kinds: str) -> bool:
        """Whether it is a cue for a value of one of these kinds."""
        return any(role.takes in kinds for role in self.sense.roles)

    def sets(self, slot: str) -> bool:
        """Whether it is a term for this slot in every protocol."""
        return slot in self.sense.terms.get(None, {})

    @property
    def slot(self) -> str:
        return self.role.slot if self.role else ""

    @property
    def is_value(self) -> bool:
        return self.dimension not in (None, "background")

    @property
    def is_setting(self) -> bool:
        return self.is_value or any(self.sense.terms.values())

    @property
    def is_cue(self) -> bool:
        return any(not role.options.get("weak") for role in self.sense.roles)

    @property
    def names_packets(self) -> bool:
        """By its last word, as "probe request" does."""
        last = self.text.rpartition(" ")[2]
        return not self.dimension and load_vocabulary().has_marker(last, "packet")

    @property
    def is_word(self) -> bool:
        return self.dimension is None and self.text[:1].isalpha()

    @property
    def is_unknown(self) -> bool:
        return self.is_word and not (self.sense.markers or self.sense.protocols)


class _Nothing(Item):
    def __bool__(self) -> bool:
        return False


NOTHING: Item = _Nothing("", 0, 0, sentence=-1, clause=-1)
"""The neighbour of an item that has none. It is false, and answers no to every question."""


@dataclass(frozen=True)
class Mention:
    slot: str
    value: Any
    words: str
    item: Item
    weight: Weight
    negated: bool = False


@dataclass(frozen=True)
class Doubt:
    """Words that look like a setting and could not be placed."""

    question: str
    words: str
    cue: str = ""
    """What makes a setting of a bare answer, as "channel" does of "6"."""
    label: str = ""
    """An unknown word beside a value, which any answer about the value does away with."""
    can_wait: bool = False
    """Every value was placed, so a refusal of those values is worth more than this question."""
