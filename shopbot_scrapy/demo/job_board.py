"""A small job board, searched by keywords and by place."""

import msgspec

from shopbot_scrapy.demo.site import NOT_FOUND, Call, Reply, load, mentions, render

LATEST = 6


class Posting(msgspec.Struct, frozen=True):
    title: str
    company: str
    location: str
    salary: str
    days_old: int


class JobBoard:
    def __init__(self) -> None:
        postings = load("jobs.toml", dict[str, list[Posting]])["postings"]
        self.postings = {f"/job/{number}": posting for number, posting in enumerate(postings, start=1)}

    def __call__(self, call: Call) -> Reply:
        what, where = call.query.get("what", ""), call.query.get("where", "")
        if call.path == "/":
            latest = dict(list(self.postings.items())[:LATEST])
            return Reply(render("jobs/listing.html", heading="Latest jobs", postings=latest))
        if call.path == "/jobs":
            found = {path: posting for path, posting in self.postings.items() if _fits(posting, what, where)}
            return Reply(render("jobs/listing.html", heading=f"Jobs matching “{what}”", postings=found))
        if posting := self.postings.get(call.path):
            return Reply(render("jobs/posting.html", heading=posting.title, posting=posting))
        return NOT_FOUND


def _fits(posting: Posting, what: str, where: str) -> bool:
    is_there = not where or mentions(posting.location, where)
    return is_there and (not what or mentions(f"{posting.title} {posting.company}", what))
