"""The differences in what two titles sell: a thing for it, a copy, another kind of goods, another form of it."""

from collections.abc import Iterable

from shopbot_scrapy.matching.aspects import Aspect, Certainty, Difference
from shopbot_scrapy.matching.lexicon import LEXICON, Role
from shopbot_scrapy.matching.parsing.kinds import Flag, Kinship
from shopbot_scrapy.matching.parsing.models import LONG_CODE
from shopbot_scrapy.matching.parsing.nouns import Noun
from shopbot_scrapy.matching.parsing.titles import Title, share_part_number

JUST_ADDED = 3  # pieces, by which an accessory's title may differ from its product's

_PACKED_IN = frozenset({"in", "en"})
_GOES_WITH_ANOTHER = (Flag.ADDON, Flag.SUPPLY, Flag.MERCHANDISE)


def kinship_of(asked: Title, offered: Title) -> Kinship | None:
    """Of what the two sell, if both say."""
    return max([head.kinship_to(wanted) for wanted in asked.heads for head in offered.heads], default=None)


def made_for_it(asked: Title, offered: Title) -> Difference | None:
    """It names the thing only after "for" or "compatible with"."""
    if not (clause := offered.made_for_clause):
        return None
    name = {piece for at, piece in enumerate(asked.pieces) if at not in asked.sized} - LEXICON.stop
    name -= {asked.pieces[at] for at in asked.made_for_clause}
    own = name & {piece for at, piece in enumerate(offered.pieces) if at not in clause and at not in offered.sized}
    fitted = name & {offered.pieces[at] for at in clause} - own
    fits_model = any(map(str.isdecimal, fitted)) and not any(map(str.isdecimal, own))
    if kinship_of(asked, offered):
        return _copy(asked, is_maker_named=asked.pieces[0] in own) if fits_model else None
    fits_kind = _answer(asked, (noun for noun in offered.nouns if noun.start in clause))
    if not (len(fitted) >= max(1, len(own)) or (fits_kind and len(own) <= 1)):
        return None
    may_be_asked_for = (
        asked.made_for
        or (asked.head and asked.head.has(Flag.ADDON))
        or (asked.is_long and own and not asked.has_clear_head)
    )
    is_only_there = fits_model or fits_kind or (len(fitted) > 1 and not own)
    certainty = Certainty.SURE if is_only_there and not may_be_asked_for else Certainty.POSSIBLE
    return Difference(Aspect.ACCESSORY, f"an accessory for {offered.made_for}", "other", certainty)


def comes_with_it(asked: Title, offered: Title) -> Difference | None:
    """It names the thing only after "with": "Varn Jug incl. 1 Maxa Pro Cartridge", for "varn maxa pro"."""
    at = next((end for _, end, (role, _) in offered.marks if role is Role.INCLUDES), None)
    if not at or asked.is_long or not offered.head or kinship_of(asked, offered):
        return None
    name = set(asked.pieces)
    own = name.intersection(offered.pieces[:at])
    if len(name.intersection(offered.pieces[at:]) - own) <= len(own):
        return None
    return Difference(Aspect.KIND, f"only comes with it: {offered.said(offered.head)}", "other", Certainty.LIKELY)


def _copy(asked: Title, is_maker_named: bool) -> Difference | None:
    """A charger or a cartridge has an original, whose number its copies bear. A case is always for something."""
    head = asked.heads[0]
    has_original = head.has(Flag.SUPPLY) or not head.has(Flag.ADDON)
    if not has_original or any(noun.has(Flag.LINE) for noun in asked.nouns) or (asked.is_long and is_maker_named):
        return None
    certainty = Certainty.SURE if any(len(code) >= LONG_CODE for code in asked.codes) else Certainty.POSSIBLE
    return Difference(Aspect.COPY, "made to fit, and not the original", "near", certainty)


def another_kind(asked: Title, offered: Title) -> Difference | None:
    head, wanted = offered.head, asked.head
    if any(_may_be_meant(each, asked, offered) for each in offered.heads):
        return None if offered.has_clear_head else _by_category(asked, offered)
    if not head or head.is_mere_container:
        return _in_passing(asked, offered) or _by_category(asked, offered)
    if kinship_of(asked, offered) is Kinship.STAND_IN:
        certainty = Certainty.POSSIBLE if asked.is_long else Certainty.SURE
        return Difference(Aspect.FORM, f"a stand-in: {offered.said(head)}", "near", certainty)
    if head.has(*_GOES_WITH_ANOTHER) and not (wanted and wanted.has(*_GOES_WITH_ANOTHER)):
        reason = f"{'merchandise' if head.has(Flag.MERCHANDISE) else 'an accessory'}: {offered.said(head)}"
        return Difference(Aspect.ACCESSORY, reason, "other", _is_accessory(asked, offered))
    if not wanted:
        return None
    reason = f"another kind of thing: {offered.said(head)}"
    ends_alike = wanted.words[-1] == head.words[-1] and offered.language == "en" and not head.has(Flag.FOOD)
    if not (ends_alike or kinship_of(asked, offered)):
        return Difference(Aspect.KIND, reason, "other", _is_unrelated(asked, offered))
    if wanted.has(Flag.PLAIN) or set(wanted.words) <= set(head.words) or not set(wanted.words) <= set(offered.pieces):
        is_narrower = set(wanted.words) < set(head.words)  # a dog bed, for a bed
        certainty = Certainty.SURE if wanted.has(Flag.BULK) else Certainty.POSSIBLE if is_narrower else Certainty.HINT
        return Difference(Aspect.KIND, reason, "near", certainty)
    return None  # a "Dark 70% Chocolate Bar" is both


def _may_be_meant(head: Noun, asked: Title, offered: Title) -> bool:
    """Whether it is the kind that is asked for, or may be, as a "pad" may be a mouse pad."""
    if _answer(asked, [head]) or (asked.squeezed in offered.squeezed and offered.said(head) in asked.text):
        return True
    own_nouns = (noun for noun in asked.nouns if noun.start not in asked.made_for_clause)
    is_mentioned = any(head.kinship_to(noun) >= Kinship.BROADER for noun in own_nouns)
    if not asked.head or _answer(asked, offered.nouns):
        return is_mentioned and not (asked.head and head.has(Flag.FOOD))
    is_broader = any(head.kinship_to(wanted) is Kinship.BROADER for wanted in asked.heads)
    return is_broader or set(head.words) < set(asked.head.words)


def _is_accessory(asked: Title, offered: Title) -> Certainty:
    """A "Varn 735 Charger" may be what "varn 735" means, and an "HP 304 Ink Cartridge" is what "hp 304" does."""
    head = offered.heads[0]
    is_just_added = len(offered.pieces) <= len(asked.pieces) + JUST_ADDED and set(asked.pieces) <= set(offered.pieces)
    is_reworded = (
        asked.is_long and not is_just_added and any(a.kinship_to(b) for a in offered.nouns for b in asked.nouns)
    )
    if asked.has_clear_head and offered.has_clear_head and not is_reworded:
        is_set_off = _answer(asked, (noun for noun in offered.nouns if noun.end == head.start - 1))
        return Certainty.LIKELY if is_set_off else Certainty.SURE  # as in "Watch Leather Strap"
    if not (asked.has_clear_head or any(model.series not in LEXICON.standards for model in asked.models)):
        return Certainty.HINT if asked.is_long or asked.head or asked.models else Certainty.POSSIBLE
    has_own_number = head.has(Flag.SUPPLY) and (not head.has(Flag.ADDON) or share_part_number(asked, offered))
    is_likely = (is_just_added or not asked.is_long) and (asked.head or not (has_own_number or offered.made_for))
    return Certainty.LIKELY if is_likely else Certainty.POSSIBLE


def _is_unrelated(asked: Title, offered: Title) -> Certainty:
    """Sure for a namesake and for food. Durables have many names that the lexicon does not join."""
    head, wanted = offered.heads[0], asked.heads[0]
    if not asked.has_clear_head:
        return Certainty.HINT
    is_one_model = not head.has(Flag.ADDON) and {each[:2] for each in asked.models} & {
        each[:2] for each in offered.models
    }
    if not offered.has_clear_head or (
        asked.is_long and (is_one_model or any(noun.kinship_to(head) for noun in asked.nouns))
    ):
        return Certainty.POSSIBLE
    is_namesake = wanted.words[-1].removesuffix("s") in offered.squeezed or _answer(asked, offered.nouns)
    is_sure = not asked.is_long and (is_namesake or head.has(Flag.FOOD) or wanted.has(Flag.FOOD))
    return Certainty.SURE if is_sure else Certainty.LIKELY


def _in_passing(asked: Title, offered: Title) -> Difference | None:
    """It sells something unknown, which has the thing as a feature or an ingredient."""
    if not _answer(asked, offered.nouns):
        return None
    certainty = Certainty.LIKELY if asked.heads[0].has(Flag.FOOD) and not asked.is_long else Certainty.HINT
    return Difference(Aspect.KIND, "mentions it only in passing", "other", certainty)


def _by_category(asked: Title, offered: Title) -> Difference | None:
    """Where a title leaves doubt, a category such as "Phone cases" tells. "Phones & Accessories" does not."""
    category = offered.category
    if not category or len(category.nouns) > 2 or not category.has_clear_head or _lists_several(category):
        return None
    found = another_kind(asked, category)
    return (
        found._replace(certainty=min(found.certainty, Certainty.POSSIBLE)) if found and found.match == "other" else None
    )


def _lists_several(category: Title) -> bool:
    return any(gap.strip(" -") for gap in category.gaps) or not LEXICON.stop.isdisjoint(category.pieces)


def _answer(asked: Title, nouns: Iterable[Noun]) -> bool:
    """Whether any of them is the kind that is asked for."""
    return any(noun.kinship_to(wanted) is Kinship.SAME for noun in nouns for wanted in asked.heads)


def another_form(asked: Title, offered: Title) -> Difference | None:
    """Dried onions are no onions, nor is garlic butter butter, nor a toy drill a drill."""
    head, wanted = offered.head, asked.head
    if not (head and wanted):
        return None
    if not wanted.has(Flag.FOOD):
        is_toy = any(map(_is_toy, offered.nouns)) and not any(map(_is_toy, asked.nouns))
        return Difference(Aspect.FORM, "a toy", "near", Certainty.POSSIBLE) if is_toy else None
    is_alone = len(asked.nouns) == 1
    if is_alone and wanted.has(Flag.SOLID) and offered.unit == "l" != asked.unit:
        return Difference(Aspect.FORM, "in another form: sold by the litre")
    asked_for = {kind for noun in asked.nouns for kind in noun.kinds + noun.forms}
    lineage = {each for kind in wanted.kinds for each in kind.lineage()}
    others = [noun for noun in offered.nouns if asked_for.isdisjoint(noun.kinds + noun.forms)]
    others = [noun for noun in others if not offered.is_denied(noun.start, noun.end)]
    for noun in others:
        if any(form.parent in lineage for form in noun.forms):
            return Difference(Aspect.FORM, f"in another form: {offered.said(noun)}")
    for noun in others if is_alone and wanted.has(Flag.PLAIN) else ():
        is_packed_in = not _PACKED_IN.isdisjoint(offered.pieces[head.end : noun.start])
        if noun.has(Flag.FLAVOUR) and noun.kinship_to(wanted) < Kinship.BROADER and not is_packed_in:
            return Difference(Aspect.FORM, f"mixed with {noun.kinds[0]}", "near", Certainty.POSSIBLE)
    return None


def _is_toy(noun: Noun) -> bool:
    return any(each.name == "toy" for kind in noun.kinds for each in kind.lineage())
