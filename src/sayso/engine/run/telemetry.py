"""Sends each leg and its steps as OpenTelemetry spans, if OTEL_EXPORTER_OTLP_ENDPOINT is set. No values are sent."""

import os
from collections.abc import Iterable

from sayso.errors import missing_extra
from sayso.store.journal import Entry
from sayso.store.runs import Run


def _nanoseconds(moment: float) -> int:
    return int(moment * 1e9)


class Telemetry:
    @classmethod
    def if_wanted(cls) -> "Telemetry | None":
        return cls() if os.environ.get("OTEL_EXPORTER_OTLP_ENDPOINT") else None

    def __init__(self) -> None:
        try:
            from opentelemetry.exporter.otlp.proto.http.trace_exporter import OTLPSpanExporter
            from opentelemetry.sdk.resources import Resource
            from opentelemetry.sdk.trace import TracerProvider
            from opentelemetry.sdk.trace.export import BatchSpanProcessor
        except ImportError:
            raise missing_extra("otel") from None
        name = os.environ.get("OTEL_SERVICE_NAME", "sayso")
        self._provider = TracerProvider(resource=Resource.create({"service.name": name}), shutdown_on_exit=False)
        self._provider.add_span_processor(BatchSpanProcessor(OTLPSpanExporter()))

    def record(self, run: Run, began_at: float, entries: Iterable[Entry]) -> None:
        from opentelemetry.trace import StatusCode, set_span_in_context

        tracer = self._provider.get_tracer("sayso")
        about: dict[str, str | int] = {"sayso.run_id": run.id, "sayso.leg": run.leg, "sayso.status": run.status}
        leg = tracer.start_span(run.workflow, start_time=_nanoseconds(began_at), attributes=about)
        for entry in entries:
            if entry.started_at and entry.ended_at and entry.ended_at >= began_at:
                about = {"sayso.path": entry.path, "sayso.type": entry.type, "sayso.status": entry.status}
                start = _nanoseconds(max(began_at, entry.started_at))
                span = tracer.start_span(entry.node, set_span_in_context(leg), start_time=start, attributes=about)
                if entry.error:
                    span.set_status(StatusCode.ERROR, entry.error["code"])
                span.end(_nanoseconds(entry.ended_at))
        leg.end()

    def close(self) -> None:
        self._provider.shutdown()
