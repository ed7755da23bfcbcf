"""An HTTP client to hand to a protocol's SDK, under the same guard as every other request."""

from collections.abc import Callable, Mapping

import httpx2

from sayso.drivers.outbound import check_host


def guarded_client(
    url: str, headers: Mapping[str, str], make: Callable[..., httpx2.AsyncClient] = httpx2.AsyncClient
) -> httpx2.AsyncClient:
    """The headers may hold keys, so they go only to the origin of `url`, wherever its replies point."""
    origin = httpx2.URL(url)

    async def prepare(request: httpx2.Request) -> None:
        await check_host(request.url.host)
        if (request.url.scheme, request.url.netloc) == (origin.scheme, origin.netloc):
            request.headers.update(headers)

    return make(
        timeout=httpx2.Timeout(None, connect=20), headers={"User-Agent": "Sayso"}, event_hooks={"request": [prepare]}
    )


def reason_of(error: BaseException) -> str:
    while isinstance(error, BaseExceptionGroup):
        error = error.exceptions[0]
    return str(error).partition("\n")[0].rstrip(".") or type(error).__name__
