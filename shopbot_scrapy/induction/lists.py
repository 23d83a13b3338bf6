"""Finds the list of results on the sample pages.

Elements that the same tags lead to, and that share a class or another mark, are a candidate list. Its clues are the
means of its members' clues and those of the list as a whole, over all pages.
"""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property
from heapq import nlargest
from itertools import islice
from math import log, log1p
from typing import NamedTuple

from shopbot_scrapy.induction.hints import ABOUT_SEARCH, OTHER_GOODS
from shopbot_scrapy.induction.members import Expectation, Member, find_members, frame_texts
from shopbot_scrapy.induction.outline import Node, Outline
from shopbot_scrapy.induction.paths import marks_of
from shopbot_scrapy.induction.runs import Run, runs_of, whole_card
from shopbot_scrapy.induction.scoring import Clues, mean_clues, score
from shopbot_scrapy.induction.witnesses import LEAST_WITNESSES, shows_title
from shopbot_scrapy.items import Offer
from shopbot_scrapy.reading.terms.money import find_amounts

_SHORTLIST = 24
_RUNS_COMPARED = 3
_HOPELESS = -1.5
_CONTAINER_LEVELS = 5
_SORTER_REACH = 300
_PAGER_REACH = 200
_FULL_LIST = 30
_USUAL_DEPTH = 50
_QUERY_SATURATION = 3

_Kind = tuple[int, str]


class ResultList(NamedTuple):
    """The records on one page."""

    page: Outline
    nodes: list[Node]


@dataclass(frozen=True)
class CandidateList:
    runs: Sequence[Run]
    clues: Clues
    score: float

    @property
    def is_single(self) -> bool:
        return all(len(run.members) == 1 for run in self.runs)

    @cached_property
    def lists(self) -> list[ResultList]:
        """On each page that has this kind of list, best first."""
        return [
            ResultList(run.page, [whole_card(run.members[0].core)] if self.is_single else run.records)
            for run in sorted(self.runs, key=lambda run: -_quick_score([run]))
        ]

    def overlaps(self, other: "CandidateList") -> bool:
        """Whether the two are parts or wrappings of the same records."""
        pairs = ((a.members, b.members) for a in self.runs for b in other.runs if a.page is b.page)
        return any(a[0].node.first <= b[-1].node.last and b[0].node.first <= a[-1].node.last for a, b in pairs)


def rank_lists(pages: Sequence[Outline], failures: Sequence[Outline], expected: Expectation) -> list[CandidateList]:
    """The likeliest lists, best first; none when the best is only a menu, as on a page with no results."""
    frame = frame_texts(pages, failures)
    by_kind: dict[_Kind, list[Run]] = defaultdict(list)
    for page in pages:
        for kind, run in _best_runs(page, find_members(page, frame, expected)):
            by_kind[kind].append(run)
    distinct = dict.fromkeys(map(tuple, by_kind.values()))
    shortlist = nlargest(
        _SHORTLIST, distinct, key=lambda runs: _quick_score(runs) + score("list", _presence_clues(runs, pages))
    )
    candidates = sorted((_weigh(runs, pages) for runs in shortlist), key=lambda candidate: -candidate.score)
    return candidates if candidates and not all(map(_is_menu, candidates[0].runs)) else []


def _is_menu(run: Run) -> bool:
    return all(
        "frame" in member.node.regions and not run.page.has_price(member.node) and not member.query_share
        for member in run.members
    )


def _best_runs(page: Outline, members: list[Member]) -> Iterator[tuple[_Kind, Run]]:
    """The best run of each kind of element."""
    kinds: dict[_Kind, list[Member]] = defaultdict(list)
    for member in members:
        for mark in ("", *marks_of(member.node.element)):
            kinds[member.node.tag_path, mark].append(member)
    levels = {tag_path: alike for (tag_path, mark), alike in kinds.items() if not mark}
    best: dict[tuple[Node, ...], Run] = {}
    for kind, alike in kinds.items():
        nodes = tuple([member.node for member in alike])
        if nodes not in best:
            runs = [Run(page, run, levels) for run in runs_of(alike, page)]
            best[nodes] = _best_of(runs)
        yield kind, best[nodes]


def _best_of(runs: list[Run]) -> Run:
    if len(runs) == 1:
        return runs[0]
    scores = {run: _quick_score([run]) for run in runs}
    likeliest = nlargest(_RUNS_COMPARED, runs, key=scores.__getitem__)
    if scores[likeliest[0]] < _HOPELESS:
        return likeliest[0]
    return max(likeliest, key=lambda run: scores[run] + score("list", _setting_clues(run)))


def _quick_score(runs: Sequence[Run]) -> float:
    """Without the clues that are slow to gather."""
    scores = [member.score for run in runs for member in run.typical]
    return sum(scores) / len(scores) + score("list", _whole_list_clues(runs))


def _weigh(runs: Sequence[Run], pages: Sequence[Outline]) -> CandidateList:
    clues = mean_clues([member.clues for run in runs for member in run.typical])
    clues |= _whole_list_clues(runs) | _presence_clues(runs, pages) | _witness_clues(runs)
    clues |= mean_clues(list(map(_setting_clues, runs)))
    return CandidateList(runs, clues, score("list", clues))


def _whole_list_clues(runs: Sequence[Run]) -> dict[str, float]:
    members = [member for run in runs for member in run.typical]
    page, first = runs[0].page, members[0].node
    return {
        "size": log(min(_FULL_LIST, len(members) / len(runs))),
        "more_than_full": log(max(1, len(members) / len(runs) / _FULL_LIST)),
        "strays": log(sum(len(run.members) for run in runs) / len(members)),
        "repeats": log(len(members) / sum(len({member.identity for member in run.typical}) for run in runs)),
        "query": log1p(_QUERY_SATURATION * sum([member.query_share for member in members]) / len(members)),
        "late_in_page": first.start / len(page.layout.text),
        "lone_and_padded": len(members) == len(runs) and members[0].core is not first,
        "depth": min(first.depth, _USUAL_DEPTH) / _USUAL_DEPTH,
    }


def _setting_clues(run: Run) -> dict[str, float]:
    """What stands round the list."""
    page, first, last = run.page, run.tiles[0], run.tiles[-1]
    heading = page.heading_over(first)
    title = page.text(heading) if heading and heading.element.tag != "h1" else ""
    is_about_search = bool(title and (page.query_share(title) or ABOUT_SEARCH.search(title)))
    containers = islice(first.element.iterancestors(), _CONTAINER_LEVELS)
    return {
        "leaves_out": log(min(2, len(run.tiles) / len(run.members))),
        "named_results": any("results" in page.nodes[container].hints for container in containers),
        "under_subheading": bool(title) and not is_about_search,
        "under_other_goods": bool(heading and OTHER_GOODS.search(page.text(heading))),
        "after_sorter": page.has_control("sorter", first.start - _SORTER_REACH, first.start - 1),
        "before_pager": page.has_control("pager", last.end, last.end + _PAGER_REACH),
    }


def _presence_clues(runs: Sequence[Run], pages: Sequence[Outline]) -> dict[str, float]:
    return {"missing_from_pages": log(len(pages) / len(runs))}


def _witness_clues(runs: Sequence[Run]) -> dict[str, float]:
    placed = [(run.page, member.node) for run in runs for member in run.members]
    verdicts = [_agreement(page, node, witness) for page, node in placed if (witness := page.witness_of(node))]
    return {
        "declared": sum(page.declared_title(node) is not None for page, node in placed) / len(placed),
        "witnesses": sum(verdicts) / max(len(verdicts), LEAST_WITNESSES),
    }


def _agreement(page: Outline, node: Node, witness: Offer) -> int:
    """1 if the element shows the title and the price of the page that it links to, -1 if it shows neither."""
    values = (amount.value() for amount in find_amounts(page.layout.text[node.start : node.end], bare=True))
    return shows_title(page.text(node), witness) + any(value and witness.confirms_price(value) for value in values) - 1
