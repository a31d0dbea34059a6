"""The words that the reader knows: its own, and those in each protocol's folder.

`docs/requests.md` describes the files' format.
"""

import re
import tomllib
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cache, lru_cache
from pathlib import Path
from typing import Any

import Stemmer

from radiophy.registry import all_protocols

Phrase = tuple[str, ...]


@dataclass(frozen=True, eq=False)
class Role:
    """What a value is for."""

    slot: str
    takes: str
    protocol: str | None = None
    options: dict[str, Any] = field(default_factory=dict)


@dataclass
class Sense:
    """All that one phrase can mean. A protocol of None stands for every protocol."""

    terms: dict[str | None, dict[str, Any]] = field(default_factory=dict)
    roles: list[Role] = field(default_factory=list)
    markers: set[str] = field(default_factory=set)
    hints: dict[str | None, set[str]] = field(default_factory=dict)
    """The slots that the phrase bears on, though it gives them no value."""

    @property
    def protocols(self) -> set[str | None]:
        return {*self.terms, *(role.protocol for role in self.roles)}

    def roles_in(self, protocol: str | None) -> list[Role]:
        """The protocol's own first. Another's only if there is no other, so none is dropped."""
        own = [
            role for wanted in (protocol, None) for role in self.roles if role.protocol == wanted
        ]
        is_ours = own or {protocol, None} & self.terms.keys() or "ordinary" in self.markers
        if protocol and not is_ours:
            return [role for role in self.roles if not role.options.get("weak")]
        return own if protocol else self.roles


@dataclass
class Vocabulary:
    senses: dict[Phrase, Sense] = field(default_factory=lambda: defaultdict(Sense))
    units: dict[Phrase, tuple[str, float]] = field(default_factory=dict)
    defaults: dict[str | None, dict[str, Role]] = field(default_factory=dict)
    """The role of a value that has no cue, by its dimension."""
    families: dict[str, set[str]] = field(default_factory=dict)
    """For a slot that needs a value once it is brought up: every slot that gives it one."""
    rewrites: dict[str | None, dict[str, str]] = field(default_factory=dict)
    """A protocol's own notations, as regular expressions and their plain forms."""
    words: set[str] = field(default_factory=set)
    beginnings: set[Phrase] = field(default_factory=set)
    everyday: dict[str, set[str]] = field(default_factory=dict)
    """The classes of each everyday word, by its stem."""
    forms: dict[str, set[str]] = field(default_factory=dict)
    """The same, for words whose endings matter."""

    def classes_of(self, word: str) -> set[str]:
        return self.everyday.get(_stem(word), set()) | self.forms.get(word, set())

    def has_marker(self, word: str, marker: str) -> bool:
        return (word,) in self.senses and marker in self.senses[word,].markers


@lru_cache(maxsize=8192)
def _stem(word: str) -> str:
    return str(Stemmer.Stemmer("english", 0).stemWord(word))  # One cannot be shared by threads.


def _expand(pattern: str) -> Iterator[str]:
    if group := re.search(r"\{([^{}]*)\}", pattern):
        for choice in group[1].split("|"):
            yield from _expand(pattern[: group.start()] + choice + pattern[group.end() :])
    else:
        yield pattern


def _phrases(patterns: str) -> Iterator[Phrase]:
    for pattern in re.split(r"[,\n]", patterns):
        yield from (words for text in _expand(pattern) if (words := tuple(text.split())))


def _inline(key: str) -> dict[str, Any]:
    return tomllib.loads(f"_ = {{ {key} }}")["_"]


def _role(key: str, protocol: str | None) -> Role:
    """From `slot: kind` or `slot: kind, option = value`."""
    head, _, options = key.partition(",")
    slot, takes = head.split(": ")
    return Role(slot, takes, protocol, _inline(options))


def _load(vocabulary: Vocabulary, path: Path, protocol: str | None) -> None:
    tables, senses = tomllib.loads(path.read_text("utf-8")), vocabulary.senses
    for key, patterns in tables.get("terms", {}).items():
        values = _inline(key)
        for phrase in _phrases(patterns):
            senses[phrase].terms.setdefault(protocol, {}).update(values)
    for key, patterns in tables.get("roles", {}).items():
        role = _role(key, protocol)
        for phrase in _phrases(patterns):
            senses[phrase].roles.append(role)
    for marker, patterns in tables.get("markers", {}).items():
        for phrase in _phrases(patterns):
            senses[phrase].markers.add(marker)
    for slots, patterns in tables.get("hints", {}).items():
        for phrase in _phrases(patterns):
            senses[phrase].hints.setdefault(protocol, set()).update(slots.split())
    for name, words in tables.get("words", {}).items():
        for word in words.split():
            vocabulary.everyday.setdefault(_stem(word), set()).add(name)
    for name, words in tables.get("forms", {}).items():
        for word in words.split():
            vocabulary.forms.setdefault(word, set()).add(name)
    for key, patterns in tables.get("units", {}).items():
        dimension, scale = key.split()
        vocabulary.units |= dict.fromkeys(_phrases(patterns), (dimension, float(scale)))
    for family in tables.get("families", ()):
        for slot in family.partition(":")[0].split():
            vocabulary.families.setdefault(slot, set()).update(family.replace(":", "").split())
    vocabulary.rewrites.setdefault(protocol, {}).update(tables.get("rewrites", {}))
    defaults = vocabulary.defaults.setdefault(protocol, {})
    defaults |= {
        dimension: _role(key, protocol) for dimension, key in tables.get("defaults", {}).items()
    }


@cache
def load_vocabulary() -> Vocabulary:
    vocabulary = Vocabulary()
    for path in sorted(Path(__file__).parent.glob("*.toml")):
        _load(vocabulary, path, None)
    for protocol in all_protocols().values():
        _load(vocabulary, protocol.folder / "vocabulary.toml", protocol.name)
    vocabulary.senses = dict(vocabulary.senses)
    for phrase in (*vocabulary.senses, *vocabulary.units):
        vocabulary.words.update(phrase)
        vocabulary.beginnings.update(phrase[:size] for size in range(1, len(phrase) + 1))
    return vocabulary


def is_in_class(word: str, *classes: str) -> bool:
    return not load_vocabulary().classes_of(word).isdisjoint(classes)
