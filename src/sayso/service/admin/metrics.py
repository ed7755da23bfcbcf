"""Figures for Prometheus. They come from the database, so any server of a fleet gives the same."""

from collections.abc import Iterator
from typing import get_args

from prometheus_client import CollectorRegistry, ProcessCollector, generate_latest
from prometheus_client.core import GaugeMetricFamily
from prometheus_client.registry import Collector

from sayso.service.workspace import Workspace
from sayso.store import executors, statistics
from sayso.store.database import Store
from sayso.store.runs import Status


class _Figures(Collector):
    def __init__(self, store: Store) -> None:
        self._store = store

    def collect(self) -> Iterator[GaugeMetricFamily]:
        counts = statistics.counts(self._store)
        yield GaugeMetricFamily("sayso_open_questions", "Questions that wait for a person.", counts.open_questions)
        yield GaugeMetricFamily("sayso_schedules_on", "Schedules and watched folders that are on.", counts.schedules_on)
        yield GaugeMetricFamily(
            "sayso_queued_runs", "Runs that could go on and have no process yet.", counts.queued_runs
        )
        by_status = GaugeMetricFamily("sayso_runs", "Stored runs.", labels=["status"])
        for status in get_args(Status):
            by_status.add_metric([status], counts.runs_by_status.get(status, 0))
        yield by_status
        yield GaugeMetricFamily("sayso_executors", "Live processes.", sum(executors.roll_call(self._store).values()))


def metrics(space: Workspace) -> bytes:
    registry = CollectorRegistry()
    registry.register(_Figures(space.store))
    ProcessCollector(registry=registry)
    return generate_latest(registry)
