"""Values on their way into a spec, each with its origin."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Any, Literal

from radiophy.errors import Question, Refusal
from radiophy.model import brief

Origin = Literal["asked", "derived", "default"]


@dataclass(frozen=True, slots=True)
class Value:
    value: Any
    origin: Origin
    reason: str
    """The words that asked for it, or why it was chosen."""


@dataclass
class Draft:
    """Named values. Nothing here can overwrite one that was asked."""

    values: dict[str, Value] = field(default_factory=dict)
    spent: set[str] = field(default_factory=set)
    """Values that shaped others and are not themselves fields of the spec."""
    complete: bool = False
    """It came from a spec, so optional content that is absent is not wanted."""
    run: Mapping[str, Any] = field(default_factory=dict)
    """What was asked of the run around the signal, to read only."""
    hidden: dict[str, Any] = field(default_factory=dict)
    """Fields that the program sets, and that no report shows."""

    def __contains__(self, name: str) -> bool:
        return name in self.values

    def __getitem__(self, name: str) -> Any:
        return self.values[name].value

    def get(self, name: str, fallback: Any = None) -> Any:
        return self.values[name].value if name in self else fallback

    def asked(self, name: str) -> bool:
        return name in self and self.values[name].origin == "asked"

    def take(self, name: str, fallback: Any = None) -> Any:
        """Read a value that will not be a field. What nobody takes is refused, never dropped."""
        self.spent.add(name)
        return self.get(name, fallback)

    def ask(self, name: str, value: Any, words: str) -> None:
        self.values[name] = Value(value, "asked", words)

    def state(self, name: str, value: Any, words: str) -> None:
        """Ask for a value, refusing if it contradicts what is there."""
        self.ask(name, self.derive(name, value, words), words)

    def default(self, name: str, value: Any, reason: str) -> Any:
        """Fill a value that is still open, and return whichever now holds."""
        return self.values.setdefault(name, Value(value, "default", reason)).value

    def derive(self, name: str, value: Any, reason: str) -> Any:
        """Set a value that follows from others, refusing if it contradicts what is there."""
        held = self.values.setdefault(name, Value(value, "derived", reason))
        if held.value != value:
            raise Refusal(
                f"The request contradicts itself: {name} is {brief(held.value)} ({held.reason}), "
                f"but also {brief(value)} ({reason}). Keep one of the two."
            )
        return value

    def refine(self, name: str, value: Any) -> None:
        """Put a value into its final form, keeping its origin."""
        held = self.values[name]
        self.values[name] = Value(value, held.origin, held.reason)

    def rename(self, old: str, new: str) -> None:
        """Give a value another name, asking if one that differs has it already."""
        held = self.values.pop(old)
        if self.values.setdefault(new, held).value != held.value:
            raise Question(
                f"Both {brief(held.reason)} and {brief(self.values[new].reason)} set {new}. "
                "Which is meant?"
            )

    def fields(self) -> dict[str, Any]:
        return {name: held.value for name, held in self.values.items() if name not in self.spent}

    def copy(self) -> "Draft":
        return Draft(dict(self.values), set(self.spent), self.complete, self.run, dict(self.hidden))
