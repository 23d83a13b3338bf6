from shopbot_scrapy.shops.choice import VOCABULARY_SIZE, choose_shops, vocabulary_of

SHOPS = {f"garden{n}": vocabulary_of(["Spade", "Rake"]) for n in range(77)} | {
    "kitchen": vocabulary_of(["Steel Kettles", "Toaster"]),
    "kitchen too": vocabulary_of(["Steel Toaster"]),
    "tea": vocabulary_of(["Kettle"]),
}


def test_a_vocabulary_grows_with_answers_up_to_a_limit():
    assert vocabulary_of(["The Kettle", "2 kettles"], known={"kettle": 1, "mug": 1}) == {"kettle": 3, "mug": 1}
    assert len(vocabulary_of(f"word{n}" for n in range(1000))) == VOCABULARY_SIZE


def test_a_full_vocabulary_still_takes_in_new_words():
    full = {f"word{n}": 1 for n in range(VOCABULARY_SIZE)}
    assert "kettle" in vocabulary_of(["Kettle"], known=full)


def test_all_are_asked_while_they_are_few_or_none_knows_the_words():
    assert choose_shops("kettle", SHOPS, ask_all_up_to=80) == sorted(SHOPS)
    assert choose_shops("violin", SHOPS, ask_all_up_to=5) == sorted(SHOPS)


def test_a_quarter_is_asked_starting_with_the_querys_trade():
    chosen = choose_shops("kettle", SHOPS, ask_all_up_to=5, seed=1)
    assert len(set(chosen)) == 20
    assert set(chosen[:3]) == {"kitchen", "kitchen too", "tea"}


def test_a_few_others_are_drawn_by_lot_and_an_unknown_shop_is_always_asked():
    first, again, other = (choose_shops("kettle", SHOPS | {"new": {}}, 5, seed) for seed in (1, 1, 2))
    assert first == again != other
    assert "new" in first
