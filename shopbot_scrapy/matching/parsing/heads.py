"""Which of a title's nouns says what it sells: "Butter Biscuits", "Galletas de mantequilla", "Case for Nova S3"."""

from collections.abc import Sequence

from shopbot_scrapy.matching.lexicon import Role
from shopbot_scrapy.matching.parsing.kinds import GRAMMARS, Flag, Grammar, Kinship
from shopbot_scrapy.matching.parsing.nouns import Noun
from shopbot_scrapy.matching.parsing.wording import Wording

Heads = list[Noun]
"""The head, and after it those that the title may as well mean: both of "Keyboard and Mouse"."""

_LINKS = (Role.FITS, Role.INCLUDES, Role.WITHOUT)
_OF_DEVICES = frozenset({"data", "power", "voltage", "charge", "frequency", "resolution"})
_WEAK = (Flag.FLAVOUR, Flag.FEATURE, Flag.CONTAINER)


def find_heads(wording: Wording, nouns: Sequence[Noun], language: str) -> Heads:
    if not nouns:
        return []
    phrase = _Phrase(wording, GRAMMARS.get(language) or Grammar())
    candidates = phrase.main_nouns([noun for noun in nouns if noun.kinds])
    heads = candidates[:1]
    for noun in candidates[1:]:
        heads = phrase.read_on(heads, noun)
    return [] if heads and phrase.is_mere_feature(heads[0], candidates) else heads


class _Phrase:
    def __init__(self, wording: Wording, grammar: Grammar) -> None:
        self.wording, self.grammar = wording, grammar
        self.is_head_last = not (grammar.head_first or grammar.compounds)

    def main_nouns(self, nouns: list[Noun]) -> list[Noun]:
        """Those ahead of "for", "with" and their like. With none there, a title names the thing later or not at all."""
        wording = self.wording
        within = {at for noun in nouns for at in range(noun.start, noun.end)}
        nouns = self._without_scents([noun for noun in nouns if not self._is_denied_or_flavouring(noun)])
        if not nouns:
            return []
        links = [
            at
            for at, _, sense in wording.marks
            if sense.role in _LINKS and at not in within and wording.gaps[at] != "-"
        ]
        opening = next((at for at in links if at < nouns[0].start and not self._opens_an_aside(at)), None)
        if opening is not None:
            end = wording.clause_end(opening)
            return [noun for noun in nouns if noun.start >= end or (opening == 0 and noun.has(Flag.ADDON))][:1]
        if len(nouns) > 1:
            links += [
                at
                for at in range(nouns[-1].start + 1)
                if wording.gaps[at] == " + " or (at not in within and self._is_preposition(at))
            ]
        end = min([at for at in links if at >= nouns[0].end], default=len(wording.pieces))
        return [noun for noun in nouns if noun.start < end]

    def read_on(self, heads: Heads, noun: Noun) -> Heads:
        """The heads so far, once this later noun is read."""
        head = heads[0]
        if head.is_mere_container:
            return heads if noun.has(Flag.CONTAINER) else [noun]
        if head.kinship_to(noun) is Kinship.SAME:  # "Cheddar Mature Cheese"
            return heads
        if noun.has(Flag.CONTAINER) and head.has(Flag.BULK):  # a "sugar jar" may be empty, unless it has a weight
            return [*heads, noun] if self.is_head_last and noun.start == head.end and not self.wording.sizes else heads
        if {Flag.LINE, Flag.FOOD} <= head.flags and noun.has(Flag.FLAVOUR) and not noun.kinship_to(head):
            return heads
        if self._is_coordinated(head, noun):  # "Cheese & Onion" goes on to describe something
            return [*heads, noun] if not noun.has(Flag.FOOD) else [noun] if self.is_head_last else heads
        if self._is_in_later_clause(head, noun):
            return heads if head.has(Flag.ADDON) or noun.has(*_WEAK, Flag.ADDON) else [*heads, noun]
        if noun.kinship_to(head) is Kinship.SAME and not head.has(Flag.LINE):
            return [noun]
        if noun.has(Flag.LINE):  # "Apple iPhone"
            return [noun] if head.has(Flag.FLAVOUR) and not noun.has(Flag.FOOD) else [*heads, noun]
        read = self._head_last if self.is_head_last else self._joined if self.grammar.compounds else self._head_first
        return read(heads, head, noun)

    def is_mere_feature(self, head: Noun, candidates: list[Noun]) -> bool:
        """As "Book", "RAM" and "battery" are in "Varn Book 14", "Varn 8GB RAM 256GB SSD" and "Nova, 5 Ah battery"."""
        wording = self.wording
        if not head.has(Flag.FEATURE):
            return False
        if head.start - 1 not in wording.sized:
            number = wording.piece(head.end) if head.start and head.end not in wording.sized else ""
            return (
                number.isdecimal()
                and len(number) <= 2
                and wording.gaps[head.end] == " "
                and wording.piece(head.end + 1) != "x"
            )
        is_one_of_several = any(noun.start - 1 in wording.sized and not noun.kinship_to(head) for noun in candidates)
        return is_one_of_several or wording.clause_end(0) <= head.start

    def _head_last(self, heads: Heads, head: Noun, noun: Noun) -> Heads:
        """A "Laptop Stand" is a stand. But "Yoghurt Strawberry" is written as well as "Salad Tomatoes"."""
        is_near = self._is_near(head, noun)
        if noun.has(Flag.FEATURE, Flag.CONTAINER):
            return [noun] if is_near else heads
        if noun.has(Flag.FLAVOUR) and not head.has(Flag.FLAVOUR):
            if head.has(Flag.FOOD):
                return [noun, *heads]
            return [*heads, noun] if is_near and not self.wording.sizes else heads
        if is_near or head.has(Flag.FLAVOUR):
            return [noun] if noun.has(Flag.FOOD) else [noun, *heads[1:]]
        if head.has(Flag.ADDON) and not head.has(Flag.FEATURE):  # the rest lists what it suits
            return heads
        return [noun] if head.has(Flag.LINE) and noun.has(Flag.ADDON) else [noun, *heads]

    def _joined(self, heads: Heads, head: Noun, noun: Noun) -> Heads:
        """The last part of a compound names the thing. Of separate words it is mostly the first: "Kerze Vanille"."""
        is_next = noun.start == head.end
        is_hyphenated = is_next and self.wording.gaps[noun.start] == "-"
        if noun.start == head.start or (is_hyphenated and (head.has(Flag.FLAVOUR) or not noun.has(Flag.FLAVOUR))):
            return [noun]
        if noun.has(Flag.FLAVOUR):
            return [*heads, noun] if is_next and head.has(Flag.FLAVOUR) else heads
        if head.has(Flag.FLAVOUR, Flag.FEATURE, Flag.LINE) or noun.has(Flag.ADDON):
            return heads if noun.has(Flag.FEATURE) and not self._is_near(head, noun) else [noun]
        return [*heads, noun] if is_next and not head.has(Flag.ADDON) else heads

    def _head_first(self, heads: Heads, head: Noun, noun: Noun) -> Heads:
        """A first word that no preposition follows may be a brand's name, as in "Pato limpiador"."""
        if head.has(Flag.ADDON) or not self.grammar.glue.isdisjoint(self.wording.pieces[head.end : noun.start]):
            return heads
        if noun.has(*_WEAK):  # "Disque dur SSD"
            return [*heads, noun] if Flag.FEATURE in head.flags & noun.flags else heads
        return [noun] if head.has(Flag.LINE) else [*heads, noun] if head.start == 0 else heads

    def _without_scents(self, nouns: list[Noun]) -> list[Noun]:
        """In a device's title a food is a brand or a colour, and so is a durable in "Axe Deo Skateboard 150 ml"."""
        if not any(noun.has(Flag.BULK) for noun in nouns):
            return nouns
        dimensions = {size.quantity.dimension for size in self.wording.sizes}
        if dimensions & _OF_DEVICES:
            return [noun for noun in nouns if not noun.has(Flag.FOOD)]
        first_clause_end = self.wording.clause_end(nouns[0].start)
        bulk = [noun for noun in nouns if noun.is_bulk and noun.start < first_clause_end]
        if not (bulk and dimensions & {"mass", "volume"}):
            return nouns
        return [noun for noun in nouns if noun.has(Flag.BULK) or any(self._describes(each, noun) for each in bulk)]

    def _describes(self, modifier: Noun, noun: Noun) -> bool:
        """As the coffee does in "Coffee Mug 350 ml", "Kaffeetasse" and "Taza de café"."""
        if self.grammar.head_first:
            return self.wording.piece(noun.end) in self.grammar.glue and noun.end < modifier.start <= noun.end + 2
        if self.grammar.compounds:
            return modifier.start == noun.start or (modifier.end == noun.start and self.wording.gaps[noun.start] == "-")
        return modifier.end <= noun.start and self._is_near(modifier, noun)

    def _is_near(self, first: Noun, second: Noun) -> bool:
        between = self.wording.pieces[first.end : second.start]
        return len(between) <= 1 and not any(piece[0].isdigit() for piece in between)

    def _is_coordinated(self, head: Noun, noun: Noun) -> bool:
        word, gap = self.wording.piece(head.end), self.wording.gaps[head.end]
        is_joined = word in self.grammar.conjunctions or gap.strip() in ("&", "/")
        return is_joined and 0 <= noun.start - head.end <= 2

    def _is_in_later_clause(self, head: Noun, noun: Noun) -> bool:
        """The comma of "Chicken, Bacon & Leek Pie" ends none."""
        is_listed = self.is_head_last and noun.start == head.end and Flag.FLAVOUR in head.flags & noun.flags
        return self.wording.clause_end(head.end - 1) <= noun.start and not is_listed

    def _is_denied_or_flavouring(self, noun: Noun) -> bool:
        """As in "Sugar Free", "Chicken Flavour" and "sabor pollo"."""
        before, after = self.wording.piece(noun.start - 1), self.wording.piece(noun.end)
        is_marked = before in self.grammar.before_a_flavour or after in self.grammar.after_a_flavour
        return (is_marked and noun.has(Flag.FLAVOUR)) or self.wording.is_denied(noun.start, noun.end)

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
