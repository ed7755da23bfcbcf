"""Figures for Prometheus. They come from the database, so any server of a fleet gives the same."""

import time
from collections.abc import Iterator
from typing import get_args

import sqlalchemy as sa
from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from sayso.service.workspace import Workspace
from sayso.store import executors
from sayso.store.database import Store
from sayso.store.runs import Status
from sayso.store.schema.runs import questions, runs
from sayso.store.schema.schedules import schedules


class _Figures(Collector):
    def __init__(self, store: Store) -> None:
        self._store = store

    def collect(self) -> Iterator[GaugeMetricFamily]:
        count, now = sa.select(sa.func.count()), time.time()
        with self._store.read() as db:
            stored = {
                row[0]: row[1] for row in db.execute(sa.select(runs.c.status, sa.func.count()).group_by("status"))
            }
            figures = {
                "open_questions": ("Questions that wait for a person.", count.where(questions.c.is_open)),
                "schedules_on": ("Schedules and watched folders that are on.", count.select_from(schedules)),
                "queued_runs": (
                    "Runs that could go on and have no process yet.",
                    count.where(runs.c.status == "running", runs.c.owner.is_(None)).where(
                        sa.func.coalesce(runs.c.wake_at, 0) <= now
                    ),
                ),
            }
            for name, (meaning, query) in figures.items():
                yield GaugeMetricFamily(f"sayso_{name}", meaning, db.scalar(query))
        by_status = GaugeMetricFamily("sayso_runs", "Stored runs.", labels=["status"])
        for status in get_args(Status):
            by_status.add_metric([status], stored.get(status, 0))
        yield by_status
        yield GaugeMetricFamily("sayso_executors", "Live processes.", sum(executors.roll_call(self._store).values()))


def metrics(space: Workspace) -> bytes:
    registry = CollectorRegistry()
    registry.register(_Figures(space.store))
    ProcessCollector(registry=registry)
    return generate_latest(registry)
