"""The terms of a sale, in any language: the price and its currency, delivery and stock."""
