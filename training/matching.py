"""Trains both matching models, and writes them to shopbot_scrapy/matching.

    python training/split.py ../shared/data /tmp/split
    python training/matching.py /tmp/split

The same-product model's odds are a clue of the relevance model, and the `named` queries were made from the pairs that
it is trained on. So each such query is judged by a model that has not seen its product, both in training and in the
figures printed here. Needs the `training` extra, which ShopBot itself does not.
"""

import argparse
from pathlib import Path

import msgspec
import relevance
import same_product

from shopbot_scrapy.matching import model, relevance_model


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("split", type=Path)
    split = parser.parse_args().split
    pair_model, unseen = same_product.train(same_product.training_pairs(split / "tuning/pairs.jsonl.xz"))
    model.MODEL_FILE.write_bytes(msgspec.json.encode(pair_model) + b"\n")
    fitted = relevance.train(split / "tuning", unseen)
    relevance_model.MODEL_FILE.write_text(relevance.as_toml(fitted) + "\n", encoding="utf-8")
    held_out = relevance.examples_from(split / "held-out", fitted.brands, unseen)
    relevance.report("held out", [(example, fitted) for example in held_out])


if __name__ == "__main__":
    main()
