"""What hosts have asked of us, kept between runs: their robots.txt, and how long to stay away."""

from collections.abc import Iterable
from dataclasses import astuple, dataclass
from pathlib import Path

from shopbot_scrapy.storage.database import execute, transaction


@dataclass(slots=True)
class Host:
    origin: str
    robots: str | None = None
    robots_fetched_at: float = 0.0
    paused_until: float = 0.0


def load_hosts(folder: Path) -> dict[str, Host]:
    return {row["origin"]: Host(*row) for row in execute(folder, "SELECT * FROM hosts")}


def save_hosts(folder: Path, hosts: Iterable[Host], forget_before: float) -> None:
    with transaction(folder) as database:
        # Another run may have heard later news meanwhile.
        database.executemany(
            """
            INSERT INTO hosts VALUES (?, ?, ?, ?)
            ON CONFLICT DO UPDATE SET
                robots = iif(excluded.robots_fetched_at > robots_fetched_at, excluded.robots, robots),
                robots_fetched_at = max(robots_fetched_at, excluded.robots_fetched_at),
                paused_until = max(paused_until, excluded.paused_until)
            """,
            map(astuple, hosts),
        )
        database.execute("DELETE FROM hosts WHERE max(robots_fetched_at, paused_until) < ?", [forget_before])
