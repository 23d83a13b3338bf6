"""Which shop to buy each line of a basket from, for the lowest total with delivery.

This is the Internet Shopping Optimization Problem with free-delivery thresholds. It is NP-hard, and is solved here as
an integer program by HiGHS. A binary variable says that a line is bought at a shop; another for each of the shop's
charges, and one for free delivery, say on which terms its order is placed.
"""

import time
from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from decimal import Decimal
from typing import Any, NamedTuple

_COST_OF_AN_ORDER = 1e-4
"""Too little to outweigh a cent, and enough to choose fewer orders among plans of one total."""


class Choice(NamedTuple):
    """One line of the basket at one shop, in that shop's currency."""

    line: int
    shop: str
    cost: Decimal
    """Of the whole quantity."""
    shipping: Decimal = Decimal(0)
    """An order pays the highest of its lines' charges, once."""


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
    is_most = len(start) == len({choice.line for choice in choices})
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
            best = max(stocks, key=lambda shop: sum(choice.line not in covered for choice in stocks[shop]))
            kept += stocks.pop(best)
            covered = {choice.line for choice in kept}
        choices = kept
    return [min(line, key=lambda choice: total_of([choice], terms)) for line in _by_line(choices).values()]


def _undominated(choices: Sequence[Choice], terms: Mapping[str, Terms]) -> list[Choice]:
    """Less those that an order of their own elsewhere would beat, even if their shop's delivery were then not free."""
    at_stake = {
        shop: max(choice.shipping for choice in stock) if terms[shop].free_from else 0
        for shop, stock in by_shop(choices).items()
    }
    alone = {line: min(total_of([one], terms) for one in options) for line, options in _by_line(choices).items()}
    return [one for one in choices if (one.cost - at_stake[one.shop]) * terms[one.shop].rate <= alone[one.line]]


class _Program:
    def __init__(self, choices: Sequence[Choice], terms: Mapping[str, Terms], max_shops: int | None) -> None:
        self._choices, self._terms = choices, terms
        self._columns: dict[Choice | tuple[str, Decimal | None], int] = {one: n for n, one in enumerate(choices)}
        """Of each choice, and of each shop's charges, where None is free delivery."""
        self._costs = [float(choice.cost * terms[choice.shop].rate) for choice in choices]
        self._rows: list[tuple[dict[int, float], float, float]] = []
        for shop, stock in by_shop(choices).items():
            self._add_shop(shop, stock)
        if max_shops:
            self._rows.append((dict.fromkeys(range(len(choices), len(self._costs)), 1), 0, max_shops))

    def most_lines(self, start: list[Choice], seconds: float) -> tuple[list[Choice], float]:
        costs = [-1.0 if column < len(self._choices) else 0.0 for column in range(len(self._costs))]
        return self._solve(costs, start, seconds)

    def lowest_total(self, start: list[Choice], seconds: float) -> tuple[list[Choice], float]:
        """With as many lines as `start` has."""
        return self._solve(self._costs, start, seconds)

    def _add_shop(self, shop: str, stock: list[Choice]) -> None:
        free_from, rate = self._terms[shop]
        charges: list[Decimal | None] = [*sorted({choice.shipping for choice in stock})]
        if free_from is not None and any(charges) and sum(choice.cost for choice in stock) >= free_from:
            charges.append(None)
        for charge in charges:
            self._columns[shop, charge] = len(self._costs)
            self._costs.append(float((charge or 0) * rate) + _COST_OF_AN_ORDER)
        self._rows.append(({self._columns[shop, charge]: 1 for charge in charges}, 0, 1))
        for choice in stock:
            enough = {self._columns[shop, one]: 1.0 for one in charges if one is None or one >= choice.shipping}
            self._rows.append((enough | {self._columns[choice]: -1}, 0, 1))
        if free_from is not None and None in charges:
            # No line counts for more than the threshold, which tightens the relaxation.
            values = {self._columns[choice]: float(min(choice.cost, free_from)) for choice in stock}
            self._rows.append((values | {self._columns[shop, None]: -float(free_from)}, 0, float("inf")))

    def _solve(self, costs: list[float], start: list[Choice], seconds: float) -> tuple[list[Choice], float]:
        import highspy  # late, since it brings NumPy

        solver: Any = highspy.Highs()  # type: ignore[no-untyped-call]
        options = {"output_flag": False, "time_limit": max(seconds, 0.0), "mip_rel_gap": 0.0, "threads": 1}
        for name, value in options.items():
            solver.setOptionValue(name, value)
        count = len(costs)
        solver.addCols(count, costs, [0] * count, [1] * count, 0, [], [], [])
        solver.changeColsIntegrality(count, range(count), [highspy.HighsVarType.kInteger] * count)
        for row, low, high in (*self._rows, *self._line_rows(len(start))):
            solver.addRow(low, high, len(row), list(row), list(row.values()))
        solver.setSolution(count, range(count), self._values_of(start))
        solver.run()
        info = solver.getInfo()
        if info.primal_solution_status != highspy.kSolutionStatusFeasible:
            return start, 1.0
        chosen = [one for one, value in zip(self._choices, solver.getSolution().col_value, strict=False) if value > 0.5]
        return chosen, 0.0 if solver.getModelStatus() == highspy.HighsModelStatus.kOptimal else min(info.mip_gap, 1.0)

    def _line_rows(self, at_least: int) -> list[tuple[dict[int, float], float, float]]:
        lines = _by_line(self._choices).values()
        is_all = at_least == len(lines)
        rows = [({self._columns[choice]: 1.0 for choice in line}, float(is_all), 1.0) for line in lines]
        return rows if is_all else [*rows, (dict.fromkeys(range(len(self._choices)), 1.0), at_least, len(lines))]

    def _values_of(self, plan: list[Choice]) -> list[float]:
        used = {self._columns[choice] for choice in plan}
        for shop, order in by_shop(plan).items():
            charge = max(choice.shipping for choice in order)
            used.add(self._columns[shop, charge if delivery_of(order, self._terms[shop]) == charge else None])
        return [float(column in used) for column in range(len(self._costs))]
