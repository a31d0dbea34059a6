"""Groups tokens into items: known phrases, quantities and literals."""

from contextlib import nullcontext, suppress
from itertools import takewhile

from radiomaster.reader.hexadecimal import is_plainly_bytes, read_byte_run, read_hex
from radiomaster.reader.items import NOTHING, Item
from radiomaster.reader.lexer import SEALED, Token, tokenise
from radiomaster.reader.names import read_name
from radiomaster.reader.quantities import longest, read_quantity
from radiomaster.reader.vocabulary import Role, Sense, load_vocabulary
from radiophy.errors import Question

_TEXT_KINDS = ("text", "text bytes")
_LITERAL_KINDS = (*_TEXT_KINDS, "bytes", "identifier", "hex digits", "uuids")
_AFTER_SMALL_WORDS = {"seconds", "mac", "text", "hex digits"}
"""What "for" and "to" may be cues for."""
_MOST_FILLERS = 6
_PASSED_OVER = {"filler", "before a name", "as text", "as hex"}
_MARKS = {",": {"comma"}, "\n": {"stop"}}
"""The two marks that a vocabulary file cannot spell."""


class Scanner:
    def __init__(self, text: str, protocol: str | None) -> None:
        self.text, self.protocol, self.vocabulary = text, protocol, load_vocabulary()
        self.tokens, self.at = tokenise(text), 0
        self.items: list[Item] = []

    def scan(self) -> list[Item]:
        while self.at < len(self.tokens):
            token = self.tokens[self.at]
            if token.kind == "quote" and self._is_syntax(token):
                self.tokens[self.at : self.at + 1] = self._inside(token)
            elif token.kind == "mark" and token.text == '"':
                raise Question("A quotation mark has no partner; where does the quoted text end?")
            else:
                self._push(item := self._next_item())
                # The first pass only looks for the topic, which may be refused whatever the names.
                with nullcontext() if self.protocol else suppress(Question):
                    self._read_literal_after(item)
        return self.items

    def _inside(self, quote: Token) -> list[Token]:
        return tokenise(self.text, quote.start + 1, quote.end - 1)

    def _push(self, item: Item) -> None:
        self.items.append(item)
        self.at += 1
        while self.at < len(self.tokens) and self.tokens[self.at].start < item.end:
            self.at += 1

    def _awaited_kinds(self) -> set[str]:
        """What the cue just before would take."""
        recent = (item for item in self.items[:-4:-1] if not item.is_a("assign", "open", "filler"))
        cue = next(recent, NOTHING)
        return {role.takes for role in cue.sense.roles if not role.options.get("weak")}

    def _awaits_a_name(self) -> bool:
        """As after "the name that I want is"."""
        clause = takewhile(lambda item: not item.is_a("stop", "comma"), self.items[:-10:-1])
        cues = (item for item in clause if item.is_cue and not item.is_a("ordinary", "modifier"))
        cue = next(cues, NOTHING)
        return cue.takes("text") and not cue.used

    def _is_a_term(self, token: Token) -> bool:
        return any(self.vocabulary.senses.get((token.text,), Sense()).terms.values())

    def _names_a_signal(self, token: Token) -> bool:
        sense = self.vocabulary.senses.get((token.text,), Sense())
        is_a_packet = "packet" in sense.markers and token.text not in ("time", "request", "message")
        is_of_a_protocol = any(values for owner, values in sense.terms.items() if owner)
        return token.kind == "word" and (is_a_packet or is_of_a_protocol)

    def _holds_a_setting(self, tokens: list[Token]) -> bool:
        sense, _ = longest(self.vocabulary.senses, tokens, 0)
        has_a_cue = sense and any(role.protocol is None for role in sense.roles)
        is_a_payload = any(item.is_a("packet") or item.takes("bytes") for item in self.items[-5:])
        return bool(has_a_cue) and not is_a_payload and any(t.kind == "number" for t in tokens)

    def _longest_phrase(self) -> tuple[Sense | None, int]:
        """Another protocol's cue gives way to the shorter words of this one."""
        sense, length = longest(self.vocabulary.senses, self.tokens, self.at)
        last = self.at + length - 1
        if (
            length > 1
            and self.tokens[last].kind == "number"
            and read_quantity(self.tokens, last)[1] > 1
        ):
            return longest(self.vocabulary.senses, self.tokens[self.at : last], 0)  # "Wi-Fi 5 GHz."
        is_only_a_cue = sense and sense.roles and not (sense.terms or sense.markers)
        if (
            sense
            and is_only_a_cue
            and self.protocol
            and not {self.protocol, None} & sense.protocols
        ):
            shorter = longest(
                self.vocabulary.senses, self.tokens[self.at : self.at + length - 1], 0
            )
            if shorter[0] and (
                self.protocol in shorter[0].protocols or "plain" in shorter[0].markers
            ):
                return shorter
        return sense, length

    def _is_the_request(self, inner: list[Token], last: Item) -> bool:
        """As in: I was told to "send a BLE advert on 37"."""
        outside = self.tokens[: self.at] + self.tokens[self.at + 1 :]
        is_all_there_is = not any(map(self._names_a_signal, outside))
        names_a_signal = any(self._names_a_signal(token) for token in inner)
        is_told = [item.text for item in self.items[-2:]] in (["told", "to"], ["asked", "to"])
        is_a_list = sum(token.text == "," for token in inner) > 1 and (
            self._holds_a_setting(inner) or self._is_a_term(inner[0])
        )
        is_a_request = is_a_list or (names_a_signal and (is_told or is_all_there_is) and bool(last))
        return len(inner) > 3 and is_a_request and not last.takes("bytes")

    def _is_syntax(self, token: Token) -> bool:
        """Whether the quotes only wrap a key, a setting or a known phrase, and not a name."""
        inner, last = self._inside(token), self.items[-1] if self.items else NOTHING
        following = self.tokens[self.at + 1].text if self.at + 1 < len(self.tokens) else None
        is_key = following in (":", "=") and (not last or last.is_a("stop", "comma"))
        if self.text[token.start] == SEALED[0] or len(self.tokens) == 1 or is_key:
            return True
        kinds = self._awaited_kinds()
        is_a_figure = bool(inner) and (
            inner[0].kind != "word" or read_quantity(inner, 0)[0] is not None
        )
        if kinds and not kinds & {*_TEXT_KINDS, "bytes"} and is_a_figure and last.text != "as":
            return True
        if self._awaits_a_name() and not last.text.endswith("for"):
            return False
        if last.text in ("say", "read", "state") and self._holds_a_setting(inner):
            return True  # The worksheet says "gain: 15 dB".
        if self._is_the_request(inner, last) and kinds <= _AFTER_SMALL_WORDS:
            return True
        sense, length = longest(self.vocabulary.senses, inner, 0)
        quantity, taken = read_quantity(inner, 0) if inner else (None, 0)
        is_value = len(inner) == 1 and inner[0].kind in ("mac", "uuid", "url")
        is_value |= token.text.startswith(("ip:", "usb:")) and last.is_a("open")
        is_code = self.text[token.start] == "`" and not last.takes("text", "bytes", "text bytes")
        is_value |= bool(quantity) and taken == len(inner) and (last.text == "at" or is_code)
        is_assigned = last.is_a("assign") and any(
            item.is_a("key") or (is_a_figure and (item.text,) in self.vocabulary.units)
            for item in self.items[-2:-1]
        )
        is_a_term = bool(sense and sense.terms and length == len(inner)) and last.text != "as"
        return is_value or is_assigned or is_a_term

    def _next_item(self) -> Item:
        token = self.tokens[self.at]
        run = token.kind != "mac" and read_byte_run(self.text, self.tokens, self.at, 2)
        if run and is_plainly_bytes(self.text[run.start : run.end]):
            return run
        if token.kind not in ("word", "number", "mark"):
            dimension = {"quote": "text", "reference": "background"}.get(token.kind, token.kind)
            value = (
                token.text
                if dimension in ("text", "url")
                else token.text.lower().removeprefix("0x")
            )
            return Item(
                token.text.lower(), token.start, token.end, dimension=dimension, value=value
            )
        sense, length = self._longest_phrase()
        quantity, taken = read_quantity(self.tokens, self.at)
        if quantity and (taken > length or (taken == length and self._wants(quantity))):
            self.at += taken - 1
            return quantity
        words = self.tokens[self.at : self.at + max(length, 1)]
        self.at += len(words) - 1
        sense = sense or Sense(markers=_MARKS.get(token.text, set()))
        return Item(" ".join(word.text for word in words), token.start, words[-1].end, sense)

    def _wants(self, quantity: Item) -> bool:
        """After `gain`, 2.4 is a number and not a band."""
        kinds = self._awaited_kinds()
        is_tuning = bool(kinds & {"carrier", "channels"})
        is_short = len(quantity.text) < 8  # Unlike a pattern of bits.
        is_short &= not quantity.text.startswith("802.")
        return quantity.dimension == "number" and bool(kinds) and is_short and not is_tuning

    def _read_literal_after(self, cue: Item) -> None:
        roles = [
            role
            for role in cue.sense.roles_in(self.protocol)
            if role.takes in _LITERAL_KINDS and self._is_licensed(role)
        ]
        if not roles or any(
            item.is_a("any") and item.text not in ("standard", "usual")
            for item in self.items[-2:-1]
        ):
            return
        points_back = any(item.text in ("that", "same") for item in self.items[-2:-1])
        is_quoted = any(token.kind == "quote" for token in self.tokens[self.at : self.at + 2])
        if (
            points_back
            and roles[0].takes == "text"
            and not is_quoted
            and any(item.dimension == "text" for item in self.items)
        ):
            return  # "Advertise that name once a second."
        at, assigned = self.at, False
        for _ in range(_MOST_FILLERS):
            if at >= len(self.tokens) or self.tokens[at].text == "--":
                return
            if self.tokens[at].kind == "quote" and cue.text.endswith("ask for"):
                return  # It may be the request itself.
            sense, length = longest(self.vocabulary.senses, self.tokens, at)
            markers = sense.markers if sense else set()
            if markers & {"assign", "separator"} or (
                self.tokens[at].text in ("(", "\n") and assigned
            ):
                at, assigned = at + 1, True
            elif not self._is_passed_over(at, markers) and (
                found := self._literal_at(at, roles, assigned)
            ):
                found.cue, cue.used = cue, True
                self.at = at
                self._push(found)
                return
            elif markers & {"as text", "as hex"} and roles[0].takes == "bytes":
                takes = "text bytes" if "as text" in markers else "bytes"
                at, roles = (
                    at + length,
                    [Role(roles[0].slot, takes, roles[0].protocol, {"hex": True})],
                )
            elif ("before a name" if roles[0].takes == "text" else "filler") in markers:
                at, assigned = at + length, False
            else:
                return

    def _is_licensed(self, role: Role) -> bool:
        """A word as common as "as" is a cue only after a verb such as "advertise"."""
        recent = takewhile(lambda item: not item.is_a("stop", "comma"), self.items[:-8:-1])
        return "after" not in role.options or any(
            item.is_a(role.options["after"]) for item in recent
        )

    def _is_passed_over(self, at: int, markers: set[str]) -> bool:
        token = self.tokens[at]
        if markers & {"as text", "as hex"}:
            return True
        written = self.text[token.start : token.end + 1]
        is_shouted = self.text[max(token.start - 6, 0) : token.end].isupper() and written[-1] == " "
        is_dictated = self.tokens[at - 1].text in ("named", "called")
        could_be_name = (
            (is_dictated and not markers & {"plain", "before a name"})
            or (written.isupper() and len(token.text) > 1 and not is_shouted)
            or written.endswith(("-", "_"))
            or (written.istitle() and written[-1] in ",." + token.text[-1] and written[1:2] != " ")
        )
        return bool(markers & _PASSED_OVER) and not could_be_name

    def _literal_at(self, at: int, roles: list[Role], assigned: bool) -> Item | None:
        for role in roles:
            if found := self._literal(at, role, assigned):
                found.role = role
                return found
        return None

    def _literal(self, at: int, role: Role, assigned: bool) -> Item | None:
        token = self.tokens[at]
        if token.kind == "quote":
            if role.takes in (*_TEXT_KINDS, "bytes"):
                return Item(token.text, token.start, token.end, dimension="text", value=token.text)
            found = read_hex(self.text, inner, 0, role) if (inner := self._inside(token)) else None
            return found if found and found.end == token.end - 1 else None
        if role.takes in _TEXT_KINDS:
            return read_name(self.text, self.tokens, at, assigned, role.options.get("loose", False))
        found = read_hex(self.text, self.tokens, at, role)
        may_be_text = (
            role.takes == "bytes" and not role.options.get("hex") and not role.options.get("weak")
        )
        if found or not may_be_text or token.kind != "word" or read_quantity(self.tokens, at)[0]:
            return found
        is_term = bool(
            (sense := longest(self.vocabulary.senses, self.tokens, at)[0]) and sense.protocols
        )
        return None if is_term else read_name(self.text, self.tokens, at, assigned, loose=True)
