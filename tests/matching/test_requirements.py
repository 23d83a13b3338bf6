"""What a query asks for, and which offers meet it."""

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from shopbot_scrapy import judge_offers
from shopbot_scrapy.errors import WrongCallError
from shopbot_scrapy.matching.specs.requirements import find_requirements
from shopbot_scrapy.matching.specs.table import spec_filters, spec_rows
from tests.matching.test_relevance import judged, matches, offer


@pytest.mark.parametrize(
    ("query", "read"),
    [
        ("dishwasher under 45 dB", "dishwasher; under 45 dB"),
        ("monitors with a screen of at least 27 inches", "monitors; screen at least 27 inches"),
        ("tent between 2 and 3 kg", "tent; between 2 and 3 kg"),
        ("drill 18 V or more, no charger", "drill; at least 18 V; without charger"),
        ("I need a tv with at least 3 HDMI ports", "tv; at least 3 HDMI ports"),
        ("Kühlschrank mit Gefrierfach, höchstens 38 dB", "Kühlschrank; at most 38 dB; with Gefrierfach"),
        ("aspirateur sans sac de moins de 5 kg", "aspirateur; under 5 kg; without sac"),
        ("microondas con grill de al menos 20 litros", "microondas; at least 20 litros; with grill"),
    ],
)
def test_a_sentence_is_taken_apart(query, read):
    found = find_requirements(query)
    assert "; ".join(map(str, [found.core, *found.amounts, *found.features])) == read


@pytest.mark.parametrize(
    "query",
    [
        "iphone 15 pro max 256 GB",
        "air max 90",
        "light bulbs",
        "light blue chair",
        "toys for kids under 3 years",
        "rice 1 kg",
        "case for laptop 15 inch",
        "Alder kettle (1.7 l) with filter",
        "large eggs",
    ],
)
def test_a_name_asks_for_nothing(query):
    assert not find_requirements(query)
    assert find_requirements(query).core == query


WORDS = "tv with no under at least between and 0 3 1,5 kg dB ram , quiet - x"


@settings(max_examples=150, derandomize=True, deadline=None)
@given(st.lists(st.sampled_from(WORDS.split())))
def test_any_order_of_a_requests_words_is_judged(parts):
    offers = [{"title": "Varn tv 0 kg", "specs": {"Noise": "0 dB", "RAM": "3"}}]
    assert len(judge_offers(" ".join(["tv", *parts[:12]]), offers)) == 1


def test_an_offer_meets_fails_or_does_not_say():
    titles = ["Alder dishwasher 44 dB", "Birch dishwasher 45 dB", "Cedar dishwasher"]
    meets, fails, silent = judged("dishwasher under 45 dB", *titles)
    assert (meets.match, meets.requirements) == ("exact", ["44 dB; you asked for under 45 dB"])
    assert (fails.match, fails.match_reason) == ("other", "45 dB; you asked for under 45 dB")
    assert (silent.match, silent.set_aside) == ("near", None)
    assert silent.unknown == ["does not say whether it has under 45 dB"]


@pytest.mark.parametrize(
    ("query", "meeting", "failing"),
    [
        ("tent under 2 kg", {"Weight": "1,850 g"}, {"Weight": "5 lb"}),
        ("tent under 2 kg", {"Gewicht (kg)": "1,9"}, {"Gewicht (kg)": "2,4"}),
        ("laptop with at least 16 GB RAM", {"Memory": "16 GB"}, {"Memory": "8 GB", "SSD": "512 GB"}),
        ("laptop with at least 512 GB storage", {"Disk": "1 TB"}, {"RAM": "16 GB", "Disk": "256 GB"}),
        ("fridge at most 60 cm wide", {"Size (H x W x D)": "180 x 55 x 65 cm"}, {"Width": "700 mm", "Depth": "50 cm"}),
        ("tv with at least 3 HDMI ports", {"HDMI": "4"}, {"Ports": "2 x HDMI, 3 x USB"}),
        ("printer with duplex", {"Duplex": "Yes"}, {"Duplex": "No"}),
        ("kettle without filter", {"Filter": "nein"}, {"Filter": "✓"}),
        ("telescope with at least 100 mm aperture", {"Aperture": "130 mm"}, {"Aperture": "70 mm", "Tube": "700 mm"}),
    ],
)
def test_specifications_are_read_by_their_names_and_units(query, meeting, failing):
    kind = query.split()[0]
    assert matches(query, offer(f"Alder {kind}", specs=meeting), offer(f"Birch {kind}", specs=failing)) == "exact other"


def test_a_part_that_has_the_amount_is_not_the_thing():
    assert matches("laptop 16GB RAM", "Varn 16GB DDR4 RAM for laptop", "Oske laptop, 16 GB RAM") == "other exact"


def test_a_from_price_does_not_stand_for_the_amount():
    assert matches("tablet with at least 256 GB", offer("Varn tablet 256 GB", 99, price_from=True)) == "near"


def test_specs_that_are_no_mapping_are_refused():
    with pytest.raises(WrongCallError, match="specs"):
        judge_offers("tent", [{"title": "Tent", "specs": ["2 kg"]}])


TENTS = [
    offer("Alder tent", specs={"Weight": "2 kg", "Colour": "Green", "Poles": "2"}),
    offer("Birch tent", specs={"Gewicht": "2000 g", "Colour": "Red"}),
    offer("Cedar tent", specs={"Weight": "2 kg", "Colour": "Green"}),
]


def test_a_table_joins_one_measures_names_and_marks_only_real_differences():
    assert [(row.name, row.values, row.differs) for row in spec_rows(TENTS)] == [
        ("Colour", ["Green", "Red", "Green"], True),
        ("Weight", ["2 kg", "2000 g", "2 kg"], False),
        ("Poles", ["2", None, None], False),
    ]


def test_filters_are_for_what_most_state_and_not_all_alike():
    assert spec_filters([[tent] for tent in TENTS]) == {"Colour": {"Green": [0, 2], "Red": [1]}}
