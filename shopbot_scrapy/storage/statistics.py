"""How each shop has fared: attempts, failures and latency (ShinA's Retrieve keeps the same)."""

import time
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, fields
from pathlib import Path

from shopbot_scrapy.items import Outcome, ShopReport
from shopbot_scrapy.storage.database import execute, execute_many


@dataclass(frozen=True, slots=True)
class ShopStatistics:
    shop: str
    attempts: int = 0
    failures: int = 0
    answer_seconds: float = 0.0
    last_outcome: Outcome | None = None
    last_reason: str | None = None
    last_asked_at: float | None = None
    repair_failed_at: float | None = None
    disagreements: int = 0
    """Product pages, in searches in a row, whose price was not the list's."""
    disputed_at: float | None = None
    """When such pages last started a repair."""

    @property
    def was_disputed_lately(self) -> bool:
        """A shop whose lists are merely out of date is not learned again more often than once a day."""
        return 0 <= time.time() - (self.disputed_at or 0) < 24 * 3600

    @property
    def latency(self) -> float | None:
        """The mean time of the searches that it answered, in seconds."""
        answers = self.attempts - self.failures
        return self.answer_seconds / answers if answers else None

    @property
    def health(self) -> str:
        if not self.attempts:
            return "not asked yet"
        record = f"answered {self.attempts - self.failures} of {self.attempts}"
        if self.latency is not None:
            record += f", in {self.latency:.1f} s on average"
        if self.last_outcome in ("ok", "no_results"):
            return record
        return f"{self.last_outcome}: {self.last_reason} ({record})"


def load_statistics(folder: Path) -> dict[str, ShopStatistics]:
    columns = ", ".join(field.name for field in fields(ShopStatistics)[1:])
    rows = execute(folder, f"SELECT shop_name(shop), {columns} FROM shop_statistics")
    return {row[0]: ShopStatistics(*row) for row in rows}


def record_searches(folder: Path, reports: Iterable[ShopReport]) -> None:
    rows = [
        (report.shop, not report.answered, report.seconds * report.answered, report.outcome, report.reason, time.time())
        for report in reports
        if report.outcome != "skipped"
    ]
    execute_many(
        folder,
        """
        INSERT INTO shop_statistics
            (shop, attempts, failures, answer_seconds, last_outcome, last_reason, last_asked_at)
        VALUES (shop_id(?), 1, ?, ?, ?, ?, ?)
        ON CONFLICT DO UPDATE SET
            attempts = attempts + 1,
            failures = failures + excluded.failures,
            answer_seconds = answer_seconds + excluded.answer_seconds,
            last_outcome = excluded.last_outcome,
            last_reason = excluded.last_reason,
            last_asked_at = excluded.last_asked_at
        """,
        rows,
    )


def record_failed_repair(folder: Path, shop: str) -> None:
    _set(folder, "repair_failed_at", {shop: time.time()})


def record_disagreements(folder: Path, counts: Mapping[str, int]) -> None:
    _set(folder, "disagreements", counts)


def record_dispute(folder: Path, shop: str) -> None:
    _set(folder, "disputed_at", {shop: time.time()})
    record_disagreements(folder, {shop: 0})


def _set(folder: Path, column: str, values: Mapping[str, float]) -> None:
    execute_many(
        folder,
        f"INSERT INTO shop_statistics (shop, {column}) VALUES (shop_id(?), ?) "
        f"ON CONFLICT DO UPDATE SET {column} = excluded.{column}",
        values.items(),
    )
