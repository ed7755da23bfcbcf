"""Prometheus's scrape target."""

from fastapi.responses import PlainTextResponse

from sayso.api.deps import Space
from sayso.api.routing import api_router
from sayso.service.admin.metrics import metrics

router = api_router("operations", role="admin")


@router.get("/metrics", response_class=PlainTextResponse)
def get_metrics(space: Space) -> bytes:
    """Figures in Prometheus's text format."""
    return metrics(space)
