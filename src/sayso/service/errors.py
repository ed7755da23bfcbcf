"""Kinds of refusal that only the service has."""

import math
from collections.abc import Iterator
from contextlib import contextmanager

from sayso.errors import RequestError, StepError
from sayso.text import Text


class UnidentifiedError(RequestError):
    """The password, key or signature is missing or wrong."""


class LimitError(RequestError):
    """Too many, for now."""

    def __init__(self, code: str, cause: Text, wait_s: float) -> None:
        self.wait_s = seconds = math.ceil(wait_s)
        minutes = math.ceil(seconds / 60)
        remedy = Text(f"Try again in {seconds} s.", f"请 {seconds} 秒后再试。")
        if minutes > 1:
            remedy = Text(f"Try again in {minutes} minutes.", f"请 {minutes} 分钟后再试。")
        super().__init__(code, cause + remedy)


@contextmanager
def as_refusal() -> Iterator[None]:
    """For a driver that is used outside a run, where what would fail a step is a fault of the request."""
    try:
        yield
    except StepError as error:
        raise RequestError(error.code, error.message) from None
