"""A request's items, and ways to look around one of them."""

from collections import defaultdict
from collections.abc import Iterator

from radiomaster.reader.items import NOTHING, Item
from radiomaster.reader.vocabulary import Role, load_vocabulary
from radiophy.errors import Refusal

_WINDOW = 16
_MOST_SETTINGS = 600
_MOST_CLAUSES = 2000
_LONGEST_CLAUSE = 300


class Passage:
    def __init__(self, text: str, items: list[Item], protocol: str | None) -> None:
        self.text, self.items, self.protocol = text, items, protocol
        self._places = {item: place for place, item in enumerate(items)}
        self._clauses: dict[int, list[Item]] = defaultdict(list)
        self._markers = {marker for item in items for marker in item.sense.markers}
        self._number_clauses()
        self._refuse_excess()

    def _refuse_excess(self) -> None:
        """Each value is weighed against the others, and each word against its clause."""
        settings = sum(item.is_setting for item in self.items)
        if settings > _MOST_SETTINGS:
            raise Refusal(
                f"The request has {settings:,} values, over the limit of {_MOST_SETTINGS}; "
                "keep the part that describes the signal."
            )
        if len(self._clauses) > _MOST_CLAUSES:
            raise Refusal(
                f"The request has {len(self._clauses):,} lines and clauses, over the limit of "
                f"{_MOST_CLAUSES:,}; keep the part that describes the signal."
            )
        if (words := max(map(len, self.clauses()), default=0)) > _LONGEST_CLAUSE:
            raise Refusal(
                f"The request runs for {words:,} words with no punctuation, over the limit of "
                f"{_LONGEST_CLAUSE}; break it into sentences."
            )

    def _number_clauses(self) -> None:
        """Brackets hold a clause of their own, after which the outer one goes on."""
        sentence = clause = count = 0
        outer: list[int] = []
        for item in self.items:
            opens_list = item.is_a("open") and self.is_beside(item, -1, "assign")
            if item.is_a("open"):
                outer.append(clause)
            if item.is_a("close") and outer:
                clause = outer.pop()
            elif item.is_a("stop", "turn", "open", "comma") and not (
                opens_list or self._joins_a_list(item)
            ):
                clause = count = count + 1
            sentence += item.is_a("stop")
            item.sentence, item.clause = sentence, clause
            self._clauses[clause].append(item)

    def _joins_a_list(self, mark: Item) -> bool:
        before, after = self.neighbour(mark, -1), self.neighbour(mark, 1, "and", "or")
        if not (mark.is_a("comma") and before.dimension in ("number", "hex", "uuid")):
            return False
        return after.dimension == before.dimension or (
            after.dimension == "hertz" and before.dimension == "number" and before.value > 2000
        )

    def clauses(self) -> list[list[Item]]:
        return list(self._clauses.values())

    def clause_of(self, item: Item) -> list[Item]:
        return self._clauses[item.clause]

    def near(self, item: Item, step: int, most: int = _WINDOW) -> Iterator[Item]:
        """The items before (-1) or after (1), nearest first."""
        place = self._places[item]
        return iter(
            self.items[place + 1 : place + 1 + most]
            if step > 0
            else self.items[max(place - most, 0) : place][::-1]
        )

    def neighbour(self, item: Item, step: int, *passed: str) -> Item:
        """The nearest item on that side which has none of the `passed` markers."""
        around = self.near(item, step) if item else ()
        return next((other for other in around if not other.is_a(*passed)), NOTHING)

    def before(self, item: Item, *passed: str) -> Item:
        """The neighbour before it, within its clause."""
        other = self.neighbour(item, -1, *passed)
        return other if other.clause == item.clause else NOTHING

    def after(self, item: Item, *passed: str) -> Item:
        """The neighbour after it, within its clause."""
        other = self.neighbour(item, 1, *passed)
        return other if other.clause == item.clause else NOTHING

    def qualifies_a_thing(self, item: Item) -> bool:
        """As in "the cadence sensor" and "our 3 GHz spectrum analyser"."""
        noun = self.after(item)
        classes = load_vocabulary().classes_of(noun.text)
        is_a_noun = (noun.is_unknown and "other" not in classes and classes != {"verb"}) or (
            noun.is_a("equipment", "label", "foreign") and not (noun.is_cue or noun.is_a("part"))
        )
        is_led = any(
            other.is_a("determiner", "preposition") and other.clause == item.clause
            for other in self.near(item, -1, 2)
        )
        return is_a_noun and is_led

    def before_brackets(self, item: Item) -> Item:
        """The item before the open bracket that this one is, or is within."""
        marks = (each for each in (item, *self.near(item, -1)) if each.is_a("open", "close"))
        bracket = next(marks, NOTHING)
        return self.neighbour(bracket, -1) if bracket.is_a("open") else NOTHING

    def default_role(self, kind: str) -> Role | None:
        """The role that this protocol gives a value of this kind with no cue."""
        defaults = load_vocabulary().defaults
        return defaults[self.protocol].get(kind) or defaults[None].get(kind)

    def has_slot(self, slot: str) -> bool:
        return any(item.slot == slot for item in self.items)

    def is_beside(self, item: Item, step: int, *markers: str) -> bool:
        return self.neighbour(item, step).is_a(*markers)

    def clause_has(self, item: Item, *markers: str) -> bool:
        return any(other.is_a(*markers) for other in self.clause_of(item))

    def has(self, *markers: str) -> bool:
        return not self._markers.isdisjoint(markers)

    def sentence_around(self, item: Item) -> list[Item]:
        around = [*reversed([*self.near(item, -1)]), item, *self.near(item, 1)]
        return [other for other in around if other.sentence == item.sentence]

    def words(self, *items: Item | None) -> str:
        present = [item for item in items if item] or [NOTHING]
        return self.text[min(item.start for item in present) : max(item.end for item in present)]

    def is_third_person(self, verb: Item) -> bool:
        """As in "the gateway ignores": what something does, and no order."""
        return self.words(verb).lower() == f"{verb.text}s"

    def context(self, item: Item) -> str:
        around = [*self.near(item, -1, 2), *self.near(item, 1, 2)]
        return self.words(
            item,
            *(
                other
                for other in around
                if other.clause == item.clause and other.text[:1].isalnum()
            ),
        )
