"""Which packs to buy at which shops, for the lowest total with delivery.

This is the Internet Shopping Optimization Problem with free-delivery thresholds, and with lines that several packs may
cover together. It is NP-hard, and is solved here as an integer program by HiGHS. A variable says how often a choice is
taken, and one for each line that it is covered. One for each of a shop's charges, and one for free delivery, say on
which terms its order is placed.
"""

import math
import time
from collections import Counter, defaultdict
from collections.abc import Hashable, Iterable, Mapping, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any, NamedTuple

_COST_OF_AN_ORDER = 1e-4
"""Too little to outweigh a cent, and enough to choose fewer orders among plans of one total."""
_COST_OF_A_PACK = 1e-5
_SLACK = 1e-5

_Row = tuple[dict[Hashable, float], float, float]
"""A weight for some columns, and the least and the most that they may add up to."""


class Choice(NamedTuple):
    """Something to buy for one line of the basket at one shop, in that shop's currency. A plan may repeat it."""

    line: int
    shop: str
    cost: Decimal
    shipping: Decimal = Decimal(0)
    """An order pays the highest of its lines' charges, once."""
    share: Fraction = Fraction(1)
    """Of the line, that it covers."""

    @property
    def enough(self) -> list["Choice"]:
        """To cover the line alone."""
        return [self] * math.ceil(1 / self.share)


class Terms(NamedTuple):
    free_from: Decimal | None = None
    rate: Decimal = Decimal(1)
    """From the shop's currency to the basket's."""


class Purchase(NamedTuple):
    choices: list[Choice]
    gap: float = 0.0
    """The share of the total that a better plan might still save. Above zero only if the time ran out."""


def cheapest_purchase(
    choices: Sequence[Choice], terms: Mapping[str, Terms], max_shops: int | None = None, seconds: float = 30
) -> Purchase:
    """As many lines as `max_shops` allows, and then the lowest total.

    >>> kettle, mug = Choice(0, "a", Decimal(30), Decimal(5)), Choice(1, "a", Decimal(10), Decimal(5))
    >>> cheaper_mug = Choice(1, "b", Decimal(6), Decimal(3))
    >>> cheapest_purchase([kettle, mug, cheaper_mug], {"a": Terms(Decimal(40)), "b": Terms()}).choices == [kettle, mug]
    True
    """
    if not choices:
        return Purchase([])
    deadline = time.monotonic() + seconds
    is_limited = max_shops is not None and max_shops < len({choice.shop for choice in choices})
    limit = max_shops if is_limited else None
    start = _greedy(choices, terms, limit)
    program = _Program(choices if is_limited else _undominated(choices, terms), terms, limit)
    is_most = len(_by_line(start)) == len(_by_line(choices))
    if not is_most:
        start, gap = program.most_lines(start, seconds / 2)
        is_most = not gap
    chosen, gap = program.lowest_total(start, deadline - time.monotonic())
    return Purchase(chosen, gap if is_most else 1.0)


def delivery_of(order: Sequence[Choice], terms: Terms) -> Decimal:
    is_free = terms.free_from is not None and sum(choice.cost for choice in order) >= terms.free_from
    return Decimal(0) if is_free else max(choice.shipping for choice in order)


def total_of(choices: Iterable[Choice], terms: Mapping[str, Terms]) -> Decimal:
    totals = (
        (sum(choice.cost for choice in order) + delivery_of(order, terms[shop])) * terms[shop].rate
        for shop, order in by_shop(choices).items()
    )
    return sum(totals, Decimal(0))


def by_shop(choices: Iterable[Choice]) -> dict[str, list[Choice]]:
    orders = defaultdict(list)
    for choice in choices:
        orders[choice.shop].append(choice)
    return orders


def _by_line(choices: Iterable[Choice]) -> dict[int, list[Choice]]:
    lines = defaultdict(list)
    for choice in choices:
        lines[choice.line].append(choice)
    return lines


def _greedy(choices: Sequence[Choice], terms: Mapping[str, Terms], max_shops: int | None) -> list[Choice]:
    """A plan to start from, so that there is one however soon the time runs out."""
    if max_shops:
        stocks, covered, kept = by_shop(choices), set[int](), []
        for _ in range(max_shops):
            best = max(stocks, key=lambda shop: len(_by_line(stocks[shop]).keys() - covered))
            kept += stocks.pop(best)
            covered = {choice.line for choice in kept}
        choices = kept
    return [choice for line in _by_line(choices).values() for choice in _cheapest_alone(line, terms)]


def _cheapest_alone(line: list[Choice], terms: Mapping[str, Terms]) -> list[Choice]:
    return min((choice.enough for choice in line), key=lambda plan: total_of(plan, terms))


def _undominated(choices: Sequence[Choice], terms: Mapping[str, Terms]) -> list[Choice]:
    """Less those that an order of their own elsewhere would beat, even if their shop's delivery were then not free."""
    at_stake = {
        shop: max(choice.shipping for choice in stock) if terms[shop].free_from else 0
        for shop, stock in by_shop(choices).items()
    }
    alone = {line: total_of(_cheapest_alone(options, terms), terms) for line, options in _by_line(choices).items()}
    return [one for one in choices if (one.cost - at_stake[one.shop]) * terms[one.shop].rate <= alone[one.line]]


class _Program:
    def __init__(self, choices: Sequence[Choice], terms: Mapping[str, Terms], max_shops: int | None) -> None:
        self._choices, self._terms, self._lines = choices, terms, _by_line(choices)
        self._columns: dict[Hashable, int] = {}
        """Of each choice, of each line, and of each shop's charges, where None is free delivery."""
        self._costs: list[float] = []
        self._limits: list[int] = []
        self._rows: list[_Row] = []
        for one in choices:
            self._add_column(one, float(one.cost * terms[one.shop].rate) + _COST_OF_A_PACK, len(one.enough))
        for line, options in self._lines.items():
            self._add_line(line, options)
        orders = [order for shop, stock in by_shop(choices).items() for order in self._add_shop(shop, stock)]
        if max_shops:
            self._rows.append((dict.fromkeys(orders, 1), 0, max_shops))

    def most_lines(self, start: list[Choice], seconds: float) -> tuple[list[Choice], float]:
        return self._solve([-float(key in self._lines) for key in self._columns], start, seconds)

    def lowest_total(self, start: list[Choice], seconds: float) -> tuple[list[Choice], float]:
        """With as many lines as `start` has."""
        return self._solve(self._costs, start, seconds)

    def _add_column(self, key: Hashable, cost: float = 0, limit: int = 1) -> None:
        self._columns[key] = len(self._costs)
        self._costs.append(cost)
        self._limits.append(limit)

    def _add_line(self, line: int, options: list[Choice]) -> None:
        """It is covered, and not by a whole pack too many, though that might earn free delivery."""
        self._add_column(line)
        shares: dict[Hashable, float] = {choice: min(float(choice.share), 1) for choice in options}
        partial = max((share for share in shares.values() if share < 1), default=0)
        self._rows.append((shares | {line: -1}, 0, math.inf))
        self._rows.append((shares | {line: -1 - max(partial - _SLACK, 0)}, -math.inf, 0))

    def _add_shop(self, shop: str, stock: list[Choice]) -> list[Hashable]:
        """Returns the ways to order from it."""
        free_from, rate = self._terms[shop]
        charges: list[Decimal | None] = [*sorted({choice.shipping for choice in stock})]
        if free_from is not None and any(charges) and sum(one.cost * len(one.enough) for one in stock) >= free_from:
            charges.append(None)
        orders: list[Hashable] = [(shop, charge) for charge in charges]
        for charge in charges:
            self._add_column((shop, charge), float((charge or 0) * rate) + _COST_OF_AN_ORDER)
        self._rows.append((dict.fromkeys(orders, 1), 0, 1))
        for choice in stock:
            enough = [(shop, one) for one in charges if one is None or one >= choice.shipping]
            self._rows.append(({**dict.fromkeys(enough, len(choice.enough)), choice: -1}, 0, math.inf))
        if free_from is not None and None in charges:
            # No choice counts for more than the threshold, which tightens the relaxation.
            values: dict[Hashable, float] = {choice: float(min(choice.cost, free_from)) for choice in stock}
            self._rows.append((values | {(shop, None): -float(free_from)}, 0, math.inf))
        return orders

    def _solve(self, costs: list[float], start: list[Choice], seconds: float) -> tuple[list[Choice], float]:
        import highspy  # late, since it brings NumPy

        solver: Any = highspy.Highs()  # type: ignore[no-untyped-call]
        options = {"output_flag": False, "time_limit": max(seconds, 0.0), "mip_rel_gap": 0.0, "threads": 1}
        for name, value in options.items():
            solver.setOptionValue(name, value)
        count = len(costs)
        solver.addCols(count, costs, [0] * count, self._limits, 0, [], [], [])
        solver.changeColsIntegrality(count, range(count), [highspy.HighsVarType.kInteger] * count)
        covered: _Row = dict.fromkeys(self._lines, 1.0), len(_by_line(start)), math.inf
        for row, low, high in (*self._rows, covered):
            solver.addRow(low, high, len(row), [self._columns[key] for key in row], list(row.values()))
        solver.setSolution(count, range(count), self._values_of(start))
        solver.run()
        info = solver.getInfo()
        if info.primal_solution_status != highspy.kSolutionStatusFeasible:
            return start, 1.0
        taken = zip(self._choices, solver.getSolution().col_value, strict=False)
        chosen = [one for one, times in taken for _ in range(round(times))]
        return chosen, 0.0 if solver.getModelStatus() == highspy.HighsModelStatus.kOptimal else min(info.mip_gap, 1.0)

    def _values_of(self, plan: list[Choice]) -> list[float]:
        used: Counter[Hashable] = Counter([*plan, *_by_line(plan)])
        for shop, order in by_shop(plan).items():
            charge = max(choice.shipping for choice in order)
            used[shop, charge if delivery_of(order, self._terms[shop]) == charge else None] = 1
        return [float(used[key]) for key in self._columns]
