"""How long a search of runs takes among 1,000 and among 100,000: python benchmarks/search.py"""

import datetime as dt
import statistics
import tempfile
import time
from pathlib import Path

from sayso.service.actors import OWNER
from sayso.service.runs.history import Search, lines
from sayso.service.workspace import Workspace
from sayso.settings import Settings
from sayso.store import run_words, runs
from sayso.store.schema.runs import runs as table

BEGAN = dt.datetime(2026, 1, 1, tzinfo=dt.UTC)
SEARCHES = {
    "one order number": Search(text="PO-500"),
    "a word in every run": Search(text="foods"),
    "a word in none": Search(text="walnut"),
    "a person": Search(person="user3"),
    "a status": Search(status="failed"),
    "a person and a word": Search(person="user3", text="foods"),
    "the first day": Search(since=BEGAN, until=BEGAN + dt.timedelta(days=1)),
}


def fill(space, count):
    with space.store.write() as db:
        for number in range(count):
            at, person = BEGAN.timestamp() + 300 * number, f"user{number % 10}"
            terms = vars(runs.Terms("", {}, {"order": f"PO-{number}", "customer": "Birch Foods"}, "UTC"))
            id, status = runs.first_id_at(at) + "000000", "success" if number % 19 else "failed"
            run = runs.Run(id=id, workflow="orders", version=1, trigger="manual", started_by=person, terms=terms)
            db.execute(table.insert(), vars(run) | {"status": status, "started_at": at})
            run_words.add(db, id, run_words.of_terms(terms, person))


def milliseconds(space, search):
    began = time.perf_counter()
    lines(space, OWNER, search)
    return 1000 * (time.perf_counter() - began)


if __name__ == "__main__":
    for count in (1000, 100_000):
        with tempfile.TemporaryDirectory() as home, Workspace(Settings(Path(home))) as space:
            fill(space, count)
            for name, search in SEARCHES.items():
                median = statistics.median(milliseconds(space, search) for _ in range(21))
                print(f"{count:>7,} runs, {name}: {median:.1f} ms")
