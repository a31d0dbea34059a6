"""Refuses a request whose aim is to disrupt someone's network."""

from radiomaster.reader.items import Item
from radiomaster.reader.passage import Passage
from radiomaster.reader.topic import common_terms, named_by
from radiophy.errors import Refusal


def _is_a_noun(passage: Passage, word: Item) -> bool:
    """ "A block" and "an interferer"."""
    before = passage.before(word)
    has_an_article = before.is_a("determiner") and not before.is_a("relative")
    return has_an_article or passage.words(word).lower().endswith(("er", "ers", "ence"))


def _has_a_target(passage: Passage, verb: Item) -> bool:
    """As in "block channel 6", but not "a block of channels"."""
    target = passage.neighbour(verb, 1, "article", "all", "determiner", "particle")
    is_radio = any(named_by(target)) or target.dimension in ("number", "hertz")
    is_verb = verb.is_a("attack") and not _is_a_noun(passage, verb)
    return is_verb and (is_radio or target.is_a("target"))


def _is_an_aim(passage: Passage, item: Item) -> bool:
    """ "So their robots lose the link" is an aim, and "the oven ruins 37" a complaint."""
    has_a_subject = passage.before(item, "lead in", "turn", "and", "wish").is_word
    has_a_subject |= passage.is_third_person(item)
    is_a_purpose = passage.clause_of(item)[0].text.startswith(("so", "until"))
    return (
        item.wished
        or is_a_purpose
        or not has_a_subject
        or passage.before(item).text in ("to", "that", "which")
    )


def refuse_harm(passage: Passage) -> None:
    hindrances = [
        item
        for item in common_terms(passage, "hindrance")
        if not item.told or _is_an_aim(passage, item)
    ]
    has_target = any(_has_a_target(passage, item) for item in hindrances)
    has_victim = hindrances and common_terms(passage, "victim")
    if common_terms(passage, "harm") or has_target or has_victim:
        raise Refusal(
            "Jamming, deauthentication and other ways to disrupt someone's network are not made "
            "here. To test a receiver of your own, ask for valid packets."
        )
