"""The one comparison of two parsed products: what makes the offered one another thing than the one asked for.

A search, the groups, a price list, a basket and a watch all start here. Fitted models weigh what this leaves open.
"""

from functools import lru_cache
from itertools import pairwise, product
from math import isclose

from rapidfuzz import fuzz

from shopbot_scrapy.matching.aspects import Aspect, Certainty, Difference
from shopbot_scrapy.matching.kind_differences import another_form, another_kind, comes_with_it, made_for_it
from shopbot_scrapy.matching.lexicon import LEXICON, TRAITS, Role
from shopbot_scrapy.matching.parsing.kinds import Flag
from shopbot_scrapy.matching.parsing.models import LONG_CODE, Model
from shopbot_scrapy.matching.parsing.quantities import Quantity
from shopbot_scrapy.matching.parsing.titles import Title, share_part_number

REMEMBERED = 1 << 13  # a search judges its offers anew as shops answer, and the web page ranks them again and again
SAME_CONTENT = 0.03  # "1 lb" is sold as 450 g
MOST_UNSHARED = 5  # pieces: a noun, a colour and a size
LIKE_SPELLING = 70  # of 100
_CONTENTS = frozenset({"mass", "volume", "count"})
_STATED_LOOSELY = frozenset({"resolution", "frequency"})  # one camera has 10 and 10.1 MP
_DETAILS = frozenset({Aspect.KIND, Aspect.NAME, Aspect.MODEL, Aspect.TRAIT})


@lru_cache(maxsize=REMEMBERED)
def difference(asked: Title, offered: Title, ignored: frozenset[Aspect] = frozenset()) -> Difference | None:
    """The first that is likely, or else the least doubtful.

    Between two whole titles a shared part number outweighs the details, of which shops disagree.
    """
    doubtful = []
    for compare in _COMPARISONS:
        if (found := compare(asked, offered)) and found.aspect not in ignored:
            if found.aspect in _DETAILS and asked.is_long and share_part_number(asked, offered):
                found = found._replace(certainty=Certainty.HINT)
            if found.certainty >= Certainty.LIKELY:
                return found
            doubtful.append(found)
    return max(doubtful, key=lambda found: found.certainty) if doubtful else None


def _other_terms(asked: Title, offered: Title) -> Difference | None:
    if (terms := offered.variant.get(Role.SET_ASIDE)) and (
        unwanted := terms - asked.variant.get(Role.SET_ASIDE, set())
    ):
        return Difference(Aspect.TERMS, min(unwanted))
    return Difference(Aspect.CONDITION, offered.condition) if offered.condition != asked.condition else None


def _another_content(asked: Title, offered: Title) -> Difference | None:
    ours = asked.content
    if not (ours and (theirs := offered.content)):
        return None
    if ours.unit == theirs.unit:
        is_same = isclose(ours.quantity, theirs.quantity, rel_tol=SAME_CONTENT)
    else:
        is_same = not (ours.pieces and theirs.pieces) or ours.pieces == theirs.pieces
    return None if is_same else Difference(Aspect.CONTENT, f"another pack: {theirs}")


def _another_size(asked: Title, offered: Title) -> Difference | None:
    """Each has an amount of one dimension that the other lacks."""
    if not asked.sizes:
        return None
    skipped = _CONTENTS if asked.content and offered.content else frozenset()
    lacking = {size.quantity.dimension for size in asked.sizes if not _has_size(offered, size.quantity)} - skipped
    for size in offered.sizes:
        if size.quantity.dimension in lacking and not _has_size(asked, size.quantity):
            dimension = size.quantity.dimension
            is_loose = dimension in _STATED_LOOSELY or (dimension == "length" and share_part_number(asked, offered))
            certainty = Certainty.POSSIBLE if is_loose and asked.is_long else Certainty.SURE
            return Difference(Aspect.SIZE, f"another size: {size.text}", "near", certainty)
    return None


def _has_size(title: Title, quantity: Quantity) -> bool:
    return any(size.quantity.equals(quantity) for size in title.sizes)


def _another_trait(asked: Title, offered: Title) -> Difference | None:
    for role in TRAITS:
        if (ours := asked.variant.get(role)) and (theirs := offered.variant.get(role)) and ours.isdisjoint(theirs):
            return Difference(Aspect.TRAIT, f"{'for' if role is Role.AUDIENCE else f'another {role}:'} {min(theirs)}")
    return None


def _another_recipe(asked: Title, offered: Title) -> Difference | None:
    """Any cola answers "cola", but "Cola 2 l" is a product, and is not the sugar-free one."""
    is_food_by_amount = asked.content and (not asked.head or asked.head.has(Flag.FOOD))
    if not (is_food_by_amount and (added := offered.recipes - asked.recipes)):
        return None
    return Difference(Aspect.FORM, f"another recipe: {min(added)}", "near", Certainty.LIKELY)


def _another_brand(asked: Title, offered: Title) -> Difference | None:
    """By what the shops state. A title alone does not tell a brand from a model's name."""
    if not (asked.brand and offered.brand):
        return None
    is_named = any(a.brand in b.squeezed + b.brand + b.mpn for a, b in ((asked, offered), (offered, asked)))
    return None if is_named else Difference(Aspect.NAME, f"another brand: {offered.brand}")


def _another_name(asked: Title, offered: Title) -> Difference | None:
    """Titles that are alike but for one word: "Cobra 180 mm" and "Alligator 180 mm"."""
    if (
        len(asked.pieces) == 1
        or abs(len(asked.pieces) - len(offered.pieces)) > MOST_UNSHARED
        or asked.language != offered.language
    ):
        return None
    if len(theirs := _unshared(offered, asked)) != 1 or len(ours := _unshared(asked, offered)) != 1:
        return None
    a, b = asked.pieces[ours[0]], offered.pieces[theirs[0]]
    same_neighbours = [asked.piece(ours[0] + side) == offered.piece(theirs[0] + side) for side in (-1, 1)]
    is_respelt = a.isalpha() and a[0] == b[0] and min(len(a), len(b)) > 2 and fuzz.partial_ratio(a, b) >= LIKE_SPELLING
    if not any(same_neighbours) or is_respelt or a.isalpha() != b.isalpha():
        return None
    certainty = Certainty.SURE if all(same_neighbours) else Certainty.POSSIBLE
    return Difference(Aspect.NAME, f"says {b} in place of {a}", "near", certainty)


def _unshared(title: Title, other: Title) -> list[int]:
    """The places of its own words that the other lacks. Heads, colours and sizes are compared as such."""
    places = [at for at, piece in enumerate(title.pieces) if piece not in other.pieces and piece not in LEXICON.senses]
    known = title.sized.union(*[range(head.start, head.end) for head in title.heads])
    return [
        at for at in places if at not in known and (len(title.pieces[at]) < 4 or title.pieces[at] not in other.squeezed)
    ]


def _another_model(asked: Title, offered: Title) -> Difference | None:
    for wanted in (model for model in asked.models if model.series == "year" or model.series in offered.pieces):
        rivals = [model for model in offered.models if model.series == wanted.series]
        pairs = product([model for model in asked.models if model.series == wanted.series], rivals)
        if rivals and not any(_is_same_model(asked, ours, offered, theirs) for ours, theirs in pairs):
            is_loose = (asked.is_long and wanted.series in LEXICON.standards) or _is_only_described(
                wanted, rivals[0], offered
            )
            reason = f"another model: {offered.excerpt(rivals[0].start, rivals[0].end)}"
            return Difference(Aspect.MODEL, reason, "near", Certainty.POSSIBLE if is_loose else Certainty.SURE)
    return None


def _is_same_model(asked: Title, wanted: Model, offered: Title, model: Model) -> bool:
    """Or no rival, at least: in "Mouse 3 Buttons" and "Mouse 9100" the numbers tell different things."""
    if wanted.number != model.number:
        lengths = sorted(len(each.number.partition(".")[0]) for each in (wanted, model))
        is_elsewhere = asked.is_long and (
            _has_too(offered, asked, wanted.number) or _has_too(asked, offered, model.number)
        )
        return not lengths[0] or lengths[1] - lengths[0] > (lengths[0] < 3) or is_elsewhere
    if "".join(asked.pieces[wanted.start : wanted.end]) == "".join(offered.pieces[model.start : model.end]):
        return True
    lacking = [(word, offered) for word in wanted.variants - model.variants]
    lacking += [(word, asked) for word in model.variants - wanted.variants]
    is_part_number = len(wanted.series + wanted.number) >= LONG_CODE and asked.is_glued(wanted.start + 1)
    return all(title.has_word(word) or (is_part_number and len(word) == 1) for word, title in lacking)


def _has_too(title: Title, other: Title, number: str) -> bool:
    """As often: "W34 L32" lacks one 32 of "W32 L32"."""
    return title.pieces.count(number) >= max(1, other.pieces.count(number))


def _another_range(asked: Title, offered: Title) -> Difference | None:
    """A variant's name within a name that has no number: "Varn Plus Spot On" for "Varn Spot On"."""
    for series, number, variants, start, end in offered.models:
        if not number and variants.isdisjoint(asked.pieces) and (series, offered.piece(end)) in pairwise(asked.pieces):
            return Difference(Aspect.MODEL, f"another model: {offered.excerpt(start, end)}", "near", Certainty.POSSIBLE)
    return None


def _is_only_described(wanted: Model, model: Model, offered: Title) -> bool:
    """A "K60 Mini Keyboard" may be the only K60 that there is. A famous line's Pro is known to be another model."""
    added = model.variants - wanted.variants
    if wanted.number != model.number or wanted.variants or not added <= LEXICON.descriptive_variants:
        return False
    is_of_a_line = any(noun.has(Flag.LINE) for noun in offered.nouns)
    return bool(offered.head and offered.head.start >= model.end) and not is_of_a_line


_COMPARISONS = (
    made_for_it,
    another_kind,
    comes_with_it,
    another_form,
    _other_terms,
    _another_content,
    _another_recipe,
    _another_model,
    _another_range,
    _another_size,
    _another_trait,
    _another_brand,
    _another_name,
)
