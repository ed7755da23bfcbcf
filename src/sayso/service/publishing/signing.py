"""The signature on webhooks that come in and on callbacks that go out."""

import hmac

TIMESTAMP_HEADER = "Sayso-Timestamp"
SIGNATURE_HEADER = "Sayso-Signature"


def signature(secret: str, body: bytes, timestamp: str | None) -> str:
    """HMAC-SHA256 over `TIMESTAMP.BODY`, or over the body alone, as GitHub has it."""
    signed = body if timestamp is None else f"{timestamp}.".encode() + body
    return "sha256=" + hmac.new(secret.encode(), signed, "sha256").hexdigest()
