"""The figures behind /metrics."""

from __future__ import annotations

from collections.abc import Iterator

from prometheus_client import CollectorRegistry, Counter, Histogram, Metric
from prometheus_client.core import CounterMetricFamily, GaugeMetricFamily
from prometheus_client.registry import Collector

from transformd.service.http.capacity import Capacity
from transformd.service.workers.pool import Pool

_SECONDS = (0.002, 0.005, 0.01, 0.03, 0.1, 0.3, 1, 3, 10, 30, 60)


class Metrics(Collector):
    def __init__(self, pool: Pool, capacity: Capacity) -> None:
        self.capacity = capacity
        self.pool = pool
        self.registry = CollectorRegistry()
        self.requests = Histogram(
            "transformd_request_seconds",
            "HTTP requests.",
            ["route", "code"],
            buckets=_SECONDS,
            registry=self.registry,
        )
        self.jobs = Counter("transformd_jobs", "Finished jobs.", ["status"], registry=self.registry)
        self.registry.register(self)

    def collect(self) -> Iterator[Metric]:
        pool = self.pool
        yield GaugeMetricFamily("transformd_workers", "Worker processes.", pool.settings.workers)
        yield GaugeMetricFamily(
            "transformd_jobs_running", "Jobs in a worker.", pool.active - pool.waiting
        )
        yield GaugeMetricFamily("transformd_jobs_waiting", "Jobs in the queue.", pool.waiting)
        held = self.capacity
        yield GaugeMetricFamily("transformd_body_bytes", "Held by open requests.", held.body_bytes)
        yield GaugeMetricFamily("transformd_answer_bytes", "Not yet read.", held.answer_bytes)
        aborted = CounterMetricFamily(
            "transformd_jobs_aborted", "Jobs cut short.", labels=["reason"]
        )
        for reason, count in pool.aborted.items():
            aborted.add_metric([reason], count)
        yield aborted
