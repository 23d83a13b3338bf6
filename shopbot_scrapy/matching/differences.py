"""The one comparison of two parsed products: what makes the offered one another thing than the one asked for.

A search, the groups, a price list, a basket and a watch all start here. Fitted models weigh what this leaves open.
"""

from collections.abc import Container, Iterator
from math import isclose

from shopbot_scrapy.matching.aspects import Aspect, Certainty, Difference
from shopbot_scrapy.matching.kind_differences import another_form, another_kind, made_for_it
from shopbot_scrapy.matching.parsing.kinds import Flag
from shopbot_scrapy.matching.lexicon import LEXICON, TRAITS, Role
from shopbot_scrapy.matching.parsing.models import LONG_CODE, Model
from shopbot_scrapy.matching.parsing.quantities import Quantity
from shopbot_scrapy.matching.parsing.titles import Title

PART_NUMBER = 6  # characters; two titles that share a code of this length seldom do so by chance
SAME_CONTENT = 0.03  # "1 lb" is sold as 450 g
_CONTENTS = frozenset({"mass", "volume", "count"})
_DETAILS = frozenset({Aspect.KIND, Aspect.MODEL, Aspect.SIZE, Aspect.TRAIT})


def difference(asked: Title, offered: Title, ignored: Container[Aspect] = ()) -> Difference | None:
    """The first that is likely, or else the least doubtful.

    Between two whole titles a shared part number outweighs the details, of which shops disagree.
    """
    doubtful = []
    for found in _differences(asked, offered):
        if found and found.aspect not in ignored:
            if found.aspect in _DETAILS and asked.is_long and share_part_number(asked, offered):
                found = found._replace(certainty=Certainty.HINT)
            if found.certainty >= Certainty.LIKELY:
                return found
            doubtful.append(found)
    return max(doubtful, key=lambda found: found.certainty, default=None)


def share_part_number(a: Title, b: Title) -> bool:
    return any(
        len(code) >= PART_NUMBER and all(code in title.squeezed or code in title.mpn for title in (a, b))
        for code in a.codes | b.codes
    )


def _differences(asked: Title, offered: Title) -> Iterator[Difference | None]:
    for compare in (made_for_it, another_kind, another_form, _other_terms, _another_content, _another_model, _another_size, _another_trait):
        yield compare(asked, offered)


def _other_terms(asked: Title, offered: Title) -> Difference | None:
    if unwanted := offered.variant.get(Role.SET_ASIDE, set()) - asked.variant.get(Role.SET_ASIDE, set()):
        return Difference(Aspect.TERMS, min(unwanted))
    return Difference(Aspect.CONDITION, offered.condition) if offered.condition != asked.condition else None


def _another_content(asked: Title, offered: Title) -> Difference | None:
    ours = asked.content
    if not (ours and (theirs := offered.content)):
        return None
    if ours.unit == theirs.unit:
        is_same = isclose(ours.quantity, theirs.quantity, rel_tol=SAME_CONTENT)
    else:
        is_same = not (ours.count and theirs.count) or ours.count == theirs.count
    return None if is_same else Difference(Aspect.CONTENT, f"another pack: {theirs}")


def _another_size(asked: Title, offered: Title) -> Difference | None:
    """Each has an amount of one dimension that the other lacks."""
    if not asked.sizes:
        return None
    skipped = _CONTENTS if asked.content and offered.content else frozenset()
    lacking = {size.quantity.dimension for size in asked.sizes if not _has_size(offered, size.quantity)} - skipped
    for size in offered.sizes:
        if size.quantity.dimension in lacking and not _has_size(asked, size.quantity):
            return Difference(Aspect.SIZE, f"another size: {size.text}")
    return None


def _has_size(title: Title, quantity: Quantity) -> bool:
    return any(size.quantity.equals(quantity) for size in title.sizes)


def _another_trait(asked: Title, offered: Title) -> Difference | None:
    for role in TRAITS:
        if (ours := asked.variant.get(role)) and (theirs := offered.variant.get(role)) and ours.isdisjoint(theirs):
            return Difference(Aspect.TRAIT, f"another {role}: {min(theirs)}")
    return None


def _another_model(asked: Title, offered: Title) -> Difference | None:
    for wanted in asked.models:
        rivals = [model for model in offered.models if model.series == wanted.series]
        if not rivals or any(_is_same_model(asked, each, offered, model) for each in asked.models if each.series == wanted.series for model in rivals):
            continue
        rival = rivals[0]
        certainty = Certainty.POSSIBLE if _is_only_described(wanted, rival, offered) else Certainty.SURE
        return Difference(Aspect.MODEL, f"another model: {offered.excerpt(rival.start, rival.end)}", certainty=certainty)
    return None


def _is_same_model(asked: Title, wanted: Model, offered: Title, model: Model) -> bool:
    """Or no rival, at least: in "Mouse 3 Buttons" and "Mouse 9100" the numbers tell different things."""
    if wanted.number != model.number:
        lengths = sorted(len(each.number.partition(".")[0]) for each in (wanted, model))
        return not lengths[0] or lengths[1] - lengths[0] > (lengths[0] < 3) or wanted.number in offered.pieces or model.number in asked.pieces
    lacking = [(word, offered) for word in wanted.variants - model.variants]
    lacking += [(word, asked) for word in model.variants - wanted.variants]
    is_part_number = len(wanted.series + wanted.number) >= LONG_CODE and asked.is_glued(wanted.start + 1)
    return all(title.has_word(word) or (is_part_number and len(word) == 1) for word, title in lacking)


def _is_only_described(wanted: Model, model: Model, offered: Title) -> bool:
    """A "K60 Mini Keyboard" may be the only K60 that there is. A famous line's Pro is known to be another model."""
    added = model.variants - wanted.variants
    if wanted.number != model.number or wanted.variants or not added <= LEXICON.descriptive_variants:
        return False
    return bool(offered.head and offered.head.start >= model.end) and not any(Flag.LINE in noun.flags for noun in offered.nouns)
