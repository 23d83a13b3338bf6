"""Which of a title's nouns says what it sells: "Butter Biscuits", "Galletas de mantequilla", "Case for Nova S3"."""

from collections.abc import Sequence

from shopbot_scrapy.matching.lexicon import Role
from shopbot_scrapy.matching.parsing.kinds import GRAMMARS, Flag, Grammar, Kinship
from shopbot_scrapy.matching.parsing.nouns import Noun
from shopbot_scrapy.matching.parsing.wording import Wording

_LINKS = (Role.FITS, Role.INCLUDES, Role.WITHOUT)
_OF_DEVICES = ("data", "power", "voltage", "charge", "frequency", "resolution")


def find_heads(wording: Wording, nouns: Sequence[Noun], language: str) -> list[Noun]:
    """The head, and after it those that the title may as well mean: both of "Keyboard and Mouse"."""
    phrase = _Phrase(wording, GRAMMARS.get(language) or Grammar())
    candidates = phrase.main_nouns([noun for noun in nouns if noun.kinds])
    heads = candidates[:1]
    for noun in candidates[1:]:
        heads = phrase.heads_with(noun, heads)
    return [] if heads and phrase.is_mere_feature(heads[0], candidates) else heads


class _Phrase:
    def __init__(self, wording: Wording, grammar: Grammar) -> None:
        self.wording, self.grammar = wording, grammar

    def main_nouns(self, nouns: list[Noun]) -> list[Noun]:
        """Those ahead of "for", "with" and their like. With none there, a title names the thing later or not at all."""
        wording = self.wording
        within = {at for noun in nouns for at in range(noun.start, noun.end)}
        nouns = self._without_scents(
            [noun for noun in nouns if not (wording.is_denied(noun.start, noun.end) or self._is_flavouring(noun))]
        )
        if not nouns:
            return []
        links = [
            start
            for start, _, sense in wording.marks
            if sense.role in _LINKS and start not in within and wording.gaps[start] != "-"
        ]
        opening = next((at for at in links if at < nouns[0].start and not self._opens_an_aside(at)), None)
        if opening is not None:
            end = wording.clause_end(opening)
            return [noun for noun in nouns if noun.start >= end or (opening == 0 and Flag.ADDON in noun.flags)][:1]
        links += [at for at in range(len(wording.pieces)) if at not in within and self._is_preposition(at)]
        links += [at for at, gap in enumerate(wording.gaps) if gap == " + "]
        end = min([at for at in links if at >= nouns[0].end], default=len(wording.pieces))
        return [noun for noun in nouns if noun.start < end]

    def heads_with(self, noun: Noun, heads: list[Noun]) -> list[Noun]:
        """The heads so far, once this later noun is read."""
        head = heads[0]
        if Flag.CONTAINER in head.flags and head.flags.isdisjoint((Flag.ADDON, Flag.FOOD)):
            return heads if Flag.CONTAINER in noun.flags else [noun]
        if head.kinship_to(noun) is Kinship.SAME:
            return heads
        if (
            Flag.CONTAINER in noun.flags and Flag.BULK in head.flags
        ):  # a "sugar jar" may be empty, unless it has a weight
            return [*heads, noun] if self._is_english and noun.start == head.end and not self.wording.sizes else heads
        if (
            Flag.LINE in head.flags
            and Flag.FOOD in head.flags
            and Flag.FLAVOUR in noun.flags
            and noun.kinship_to(head) is Kinship.NONE
        ):
            return heads
        if self._is_coordinated(head, noun):
            return [*heads, noun] if Flag.FOOD not in noun.flags else [noun] if self._is_english else heads
        if self.wording.clause_end(head.end - 1) <= noun.start and not self._lists_flavours(head, noun):
            is_restated = Flag.ADDON not in head.flags and noun.flags.isdisjoint(
                (Flag.FLAVOUR, Flag.FEATURE, Flag.CONTAINER, Flag.ADDON)
            )
            return [*heads, noun] if is_restated else heads
        if noun.kinship_to(head) is Kinship.SAME and Flag.LINE not in head.flags:
            return [noun]
        if Flag.LINE in noun.flags:
            return [noun] if Flag.FLAVOUR in head.flags - noun.flags and Flag.FOOD not in noun.flags else [*heads, noun]
        if self.grammar.head_first:
            return self._head_first(noun, heads)
        return self._joined(noun, heads) if self.grammar.compounds else self._head_last(noun, heads)

    def is_mere_feature(self, head: Noun, candidates: list[Noun]) -> bool:
        """As is the "RAM" of "Varn Book 8GB RAM 256GB SSD", and the "battery" of "Nova S3, 5000 mAh battery"."""
        sized = {size.end for size in self.wording.sizes}
        if Flag.FEATURE not in head.flags:
            return False
        if head.start not in sized:
            is_size = any(size.start == head.end for size in self.wording.sizes)
            return (
                self.wording.piece(head.end).isdecimal()
                and len(self.wording.piece(head.end)) < 3
                and not is_size
                and head.start > 0
                and self.wording.gaps[head.end] == " "
                and self.wording.piece(head.end + 1) != "x"
            )
        others = [noun for noun in candidates if noun.start in sized and noun.kinship_to(head) is Kinship.NONE]
        return bool(others) or self.wording.clause_end(0) <= head.start

    @property
    def _is_english(self) -> bool:
        return not (self.grammar.head_first or self.grammar.compounds)

    def _head_last(self, noun: Noun, heads: list[Noun]) -> list[Noun]:
        """ "Laptop Stand", but "Yoghurt Strawberry" as well as "Salad Tomatoes"."""
        head = heads[0]
        if not noun.flags.isdisjoint((Flag.FEATURE, Flag.CONTAINER)):
            return [noun] if self._is_near(head, noun) else heads
        is_near = self._is_near(head, noun)
        if Flag.FLAVOUR in noun.flags and Flag.FLAVOUR not in head.flags:
            return (
                [noun, *heads]
                if Flag.FOOD in head.flags
                else [*heads, noun]
                if is_near and not self.wording.sizes
                else heads
            )
        if is_near or Flag.FLAVOUR in head.flags:
            return [noun, *heads[1:]] if Flag.FOOD not in noun.flags else [noun]
        return (
            heads
            if Flag.ADDON in head.flags and Flag.FEATURE not in head.flags
            else [noun]
            if Flag.LINE in head.flags and Flag.ADDON in noun.flags
            else [noun, *heads]
        )

    def _joined(self, noun: Noun, heads: list[Noun]) -> list[Noun]:
        """The last part of a compound names the thing. Of separate words it is mostly the first: "Duftkerze Vanille"."""
        head = heads[0]
        if noun.start == head.start or (noun.start == head.end and self.wording.gaps[noun.start] == "-"):
            return (
                heads
                if Flag.FLAVOUR in noun.flags and noun.start > head.start and Flag.FLAVOUR not in head.flags
                else [noun]
            )
        if Flag.FLAVOUR in noun.flags:
            return [*heads, noun] if Flag.FLAVOUR in head.flags and noun.start == head.end else heads
        if not head.flags.isdisjoint((Flag.FLAVOUR, Flag.FEATURE, Flag.LINE)) or Flag.ADDON in noun.flags:
            return [noun] if Flag.FEATURE not in noun.flags or self._is_near(head, noun) else heads
        return [*heads, noun] if noun.start == head.end and Flag.ADDON not in head.flags else heads

    def _head_first(self, noun: Noun, heads: list[Noun]) -> list[Noun]:
        """A first noun that no preposition follows may be a brand's name, as in "Pato limpiador"."""
        head = heads[0]
        is_governed = not self.grammar.glue.isdisjoint(self.wording.pieces[head.end : noun.start])
        if is_governed or not noun.flags.isdisjoint((Flag.FLAVOUR, Flag.FEATURE, Flag.CONTAINER)):
            return (
                [*heads, noun]
                if Flag.FEATURE in head.flags & noun.flags and not is_governed and Flag.ADDON not in head.flags
                else heads
            )
        if Flag.LINE in head.flags:
            return [noun]
        return [*heads, noun] if head.start == 0 and Flag.ADDON not in head.flags else heads

    def _without_scents(self, nouns: list[Noun]) -> list[Noun]:
        """In a title that sells by weight or volume, a durable is a brand or a scent: "Axe Deo Skateboard 150 ml".

        Not so one that the goods describe: "Coffee Mug 350 ml", "Taza de café 350 ml".
        """
        if any(size.quantity.dimension in _OF_DEVICES for size in self.wording.sizes):
            return [noun for noun in nouns if Flag.FOOD not in noun.flags]
        bulk = [noun for noun in nouns if Flag.BULK in noun.flags and Flag.CONTAINER not in noun.flags]
        if not bulk or not any(size.quantity.dimension in ("mass", "volume") for size in self.wording.sizes):
            return nouns
        return [noun for noun in nouns if Flag.BULK in noun.flags or any(self._describes(each, noun) for each in bulk)]

    def _describes(self, modifier: Noun, noun: Noun) -> bool:
        if self.grammar.head_first:
            return self.wording.piece(noun.end) in self.grammar.glue and noun.end < modifier.start <= noun.end + 2
        if self.grammar.compounds:
            return modifier.start == noun.start or (modifier.end == noun.start and self.wording.gaps[noun.start] == "-")
        return self._is_near(modifier, noun) and modifier.end <= noun.start

    def _is_near(self, first: Noun, second: Noun) -> bool:
        between = self.wording.pieces[first.end : second.start]
        return len(between) <= 1 and not any(piece[0].isdigit() for piece in between)

    def _is_coordinated(self, head: Noun, noun: Noun) -> bool:
        gaps, between = self.wording.gaps[head.end : noun.start + 1], self.wording.pieces[head.end : noun.start]
        is_joined = not self.grammar.conjunctions.isdisjoint(between[:1]) or any(
            gap.strip() in ("&", "/") for gap in gaps[:1]
        )
        return is_joined and len(between) <= 2

    def _lists_flavours(self, head: Noun, noun: Noun) -> bool:
        """As the comma of "Chicken, Bacon & Leek Pie" does."""
        is_listed = noun.start == head.end and self.wording.gaps[noun.start] == ", " and self._is_english
        return is_listed and Flag.FLAVOUR in head.flags & noun.flags

    def _is_flavouring(self, noun: Noun) -> bool:
        """As in "Chicken Flavour" and "sabor pollo"."""
        wording, grammar = self.wording, self.grammar
        is_marked = (
            wording.piece(noun.end) in grammar.after_a_flavour
            or wording.piece(noun.start - 1) in grammar.before_a_flavour
        )
        return is_marked and Flag.FLAVOUR in noun.flags

    def _opens_an_aside(self, at: int) -> bool:
        """As in "No Added Sugar Squash" and "Varn for Men Shampoo", after which the title goes on to name the thing."""
        roles = {start: sense.role for start, _, sense in self.wording.marks}
        return roles[at] is Role.WITHOUT or roles.get(at + 1) in (Role.AUDIENCE, Role.PLATFORM)

    def _is_preposition(self, at: int) -> bool:
        """The "in" of "2 in 1", "15 in" and "plug-in" is none."""
        wording = self.wording
        if wording.pieces[at] not in self.grammar.links or wording.piece(at - 1)[:1].isdigit():
            return False
        return wording.gaps[at].endswith(" ") and not wording.gaps[at + 1].startswith("-")
