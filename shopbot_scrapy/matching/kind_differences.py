"""The differences in what two titles sell: another kind of goods, a thing for it, a copy, another form of it."""

from shopbot_scrapy.matching.aspects import Aspect, Certainty, Difference
from shopbot_scrapy.matching.lexicon import LEXICON
from shopbot_scrapy.matching.parsing.kinds import Flag, Kinship, kinship
from shopbot_scrapy.matching.parsing.models import LONG_CODE
from shopbot_scrapy.matching.parsing.nouns import Noun
from shopbot_scrapy.matching.parsing.titles import Title, share_part_number

JUST_ADDED = 3  # pieces, by which an accessory's title may differ from its product's

_PACKED_IN = frozenset({"in", "en"})
_GOES_WITH_ANOTHER = frozenset({Flag.ADDON, Flag.SUPPLY, Flag.MERCHANDISE})


def kinship_of(asked: Title, offered: Title) -> Kinship | None:
    """Of what the two sell, if both say."""
    return max([head.kinship_to(wanted) for wanted in asked.heads for head in offered.heads], default=None)


def made_for_it(asked: Title, offered: Title) -> Difference | None:
    """It names the thing only after "for" or "compatible with"."""
    start = offered.start_of_made_for
    if start == len(offered.pieces):
        return None
    end = offered.clause_end(start)
    name = set(asked.pieces[: asked.start_of_made_for]) - LEXICON.stop
    own = name.intersection(offered.pieces[:start] + offered.pieces[end:])
    fitted = name.intersection(offered.pieces[start:end]) - own
    fits_model = any(map(str.isdecimal, fitted)) and not any(map(str.isdecimal, own))
    if kinship_of(asked, offered):
        return _copy(asked) if fits_model else None
    fits_kind = any(start <= noun.start < end and _answers(noun, asked) for noun in offered.nouns)
    if not (fitted and len(fitted) >= len(own)) and not (fits_kind and len(own) <= 1):
        return None
    is_sure = (fits_model or fits_kind) and not asked.made_for and not (asked.head and Flag.ADDON in asked.head.flags)
    if asked.is_long:  # it may be the accessory itself, under a title that leaves out "for"
        is_sure = is_sure and (asked.has_clear_head or not own)
    certainty = Certainty.SURE if is_sure else Certainty.POSSIBLE
    return Difference(Aspect.ACCESSORY, f"an accessory for {offered.made_for}", "other", certainty)


def _copy(asked: Title) -> Difference | None:
    """A charger or a cartridge has an original, whose number its copies bear. A case is always for something."""
    flags = asked.heads[0].flags
    if len(asked.nouns) > 1 or asked.is_long or (Flag.ADDON in flags and Flag.SUPPLY not in flags):
        return None
    certainty = Certainty.SURE if any(len(code) >= LONG_CODE for code in asked.codes) else Certainty.POSSIBLE
    return Difference(Aspect.COPY, "made to fit, and not the original", "near", certainty)


def another_kind(asked: Title, offered: Title) -> Difference | None:
    head, wanted = offered.head, asked.head
    if any(_is_named(each, offered, asked) for each in offered.heads):
        return None
    if not head or (Flag.CONTAINER in head.flags and Flag.ADDON not in head.flags):
        return _of_unnamed_kind(asked, offered)
    kin, said = kinship_of(asked, offered), offered.said(head)
    is_clear = asked.has_clear_head and offered.has_clear_head
    if kin is Kinship.STAND_IN:
        return Difference(Aspect.FORM, f"a stand-in: {said}", "near", Certainty.POSSIBLE if asked.is_long else Certainty.SURE)
    if not _GOES_WITH_ANOTHER.isdisjoint(head.flags) and not (
        wanted and not _GOES_WITH_ANOTHER.isdisjoint(wanted.flags)
    ):
        reason = f"{'merchandise' if Flag.MERCHANDISE in head.flags else 'an accessory'}: {said}"
        return (
            Difference(Aspect.ACCESSORY, reason, "other", _of_accessory(asked, offered))
            if len(asked.pieces) > 1 or wanted
            else None
        )
    if not wanted:
        return None
    words, own_words = set(asked.pieces[wanted.start : wanted.end]), set(offered.pieces[head.start : head.end])
    reason = f"another kind of thing: {said}"
    if kin is Kinship.SIBLING or (Flag.FOOD not in head.flags and asked.pieces[wanted.end - 1] in own_words):
        is_also_it = Flag.PLAIN not in wanted.flags and words <= set(offered.pieces) and not words <= own_words
        certainty = (
            Certainty.SURE if Flag.FOOD in wanted.flags else Certainty.POSSIBLE if words < own_words else Certainty.HINT
        )
        return None if is_also_it else Difference(Aspect.KIND, reason, "near", certainty)
    is_described = asked.is_long and any(noun.kinship_to(head) for noun in asked.nouns)
    if is_clear and not is_described:
        is_namesake = asked.pieces[wanted.end - 1].removesuffix("s") in offered.squeezed or any(
            _answers(noun, asked) for noun in offered.nouns
        )
        is_sure = not asked.is_long and (is_namesake or Flag.FOOD in head.flags | wanted.flags)
        return Difference(Aspect.KIND, reason, "other", Certainty.SURE if is_sure else Certainty.LIKELY)
    return Difference(Aspect.KIND, reason, "other", Certainty.POSSIBLE if asked.has_clear_head else Certainty.HINT)


def _of_accessory(asked: Title, offered: Title) -> Certainty:
    """A "Varn 735 Charger" may be what "varn 735" means, and an "HP 304 Ink Cartridge" is what "hp 304" does."""
    head = offered.heads[0]
    is_just_added = len(offered.pieces) <= len(asked.pieces) + JUST_ADDED and set(asked.pieces) <= set(offered.pieces)
    is_akin = asked.is_long and any(a.kinship_to(b) for a in offered.nouns for b in asked.nouns) and not is_just_added
    if asked.has_clear_head and offered.has_clear_head and not (is_akin and offered.is_long and len(offered.nouns) > 1):
        is_set_off = any(_answers(noun, asked) and noun.end == head.start - 1 for noun in offered.nouns)
        return Certainty.LIKELY if is_set_off else Certainty.SURE  # as in "Watch Leather Strap"
    if not (asked.has_clear_head or any(model.series not in LEXICON.standards for model in asked.models)):
        return Certainty.HINT
    has_own_number = Flag.SUPPLY in head.flags and (Flag.ADDON not in head.flags or share_part_number(asked, offered))
    is_likely = (is_just_added or not asked.is_long) and (asked.head or not (has_own_number or offered.made_for))
    return Certainty.LIKELY if is_likely else Certainty.POSSIBLE


def _of_unnamed_kind(asked: Title, offered: Title) -> Difference | None:
    """It has the thing as a feature or an ingredient; or its shop's category, such as "Phone cases", tells."""
    if any(_answers(noun, asked) for noun in offered.nouns):
        certainty = Certainty.LIKELY if Flag.FOOD in asked.heads[0].flags else Certainty.HINT
        return Difference(Aspect.KIND, "mentions it only in passing", "other", certainty)
    category = offered.category
    found = another_kind(asked, category) if category and len(category.heads) == 1 else None
    return found and found._replace(certainty=min(found.certainty, Certainty.POSSIBLE))


def _answers(noun: Noun, asked: Title) -> bool:
    return any(noun.kinship_to(wanted) is Kinship.SAME for wanted in asked.heads)


def _is_named(head: Noun, offered: Title, asked: Title) -> bool:
    """Whether it is the kind that is asked for, or may be, as a "pad" may be a mouse pad."""
    if _answers(head, asked) or (asked.squeezed in offered.squeezed and offered.said(head) in asked.text):
        return True
    is_mentioned = any(
        head.kinship_to(noun) >= Kinship.BROADER for noun in asked.nouns if noun.start < asked.start_of_made_for
    )
    if not asked.head:
        return is_mentioned
    if any(_answers(noun, asked) for noun in offered.nouns):
        return is_mentioned and Flag.FOOD not in head.flags
    is_broader = any(head.kinship_to(wanted) is Kinship.BROADER for wanted in asked.heads)
    return is_broader or set(offered.pieces[head.start : head.end]) < set(
        asked.pieces[asked.head.start : asked.head.end]
    )


def another_form(asked: Title, offered: Title) -> Difference | None:
    """Pickled onions are no onions, nor is garlic butter butter."""
    head, wanted = offered.head, asked.head
    if not (head and wanted and Flag.FOOD in wanted.flags):
        return None
    is_alone = len(asked.nouns) == 1
    if Flag.SOLID in wanted.flags and offered.unit == "l" and asked.unit != "l" and is_alone:
        return Difference(Aspect.FORM, "in another form: sold by the litre")
    asked_for = {kind for noun in asked.nouns for kind in noun.kinds + noun.forms}
    lineage = {each for kind in wanted.kinds for each in kind.lineage()}
    others = [
        noun
        for noun in offered.nouns
        if asked_for.isdisjoint(noun.kinds + noun.forms) and not offered.is_denied(noun.start, noun.end)
    ]
    for noun in others:
        if any(form.parent in lineage for form in noun.forms):
            return Difference(Aspect.FORM, f"in another form: {offered.said(noun)}")
    for noun in others if is_alone and Flag.PLAIN in wanted.flags else ():
        is_akin = any(kinship(kind, other) >= Kinship.BROADER for kind in wanted.kinds for other in noun.kinds)
        is_packed_in = not _PACKED_IN.isdisjoint(offered.pieces[head.end : noun.start])
        if Flag.FLAVOUR in noun.flags and not (is_akin or is_packed_in):
            return Difference(Aspect.FORM, f"with {noun.kinds[0]}", certainty=Certainty.POSSIBLE)
    return None
