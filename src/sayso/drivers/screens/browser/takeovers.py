"""The runs whose browser a person has used. It is stored, since that browser may be gone when the run goes on."""

from pydantic import BaseModel

from sayso.store.records import Records
from sayso.text import Text


class Takeover(BaseModel):
    by: str


TAKEOVERS = Records("browser_takeover", Takeover, Text("take-over", "接管"))
