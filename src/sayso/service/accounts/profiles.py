"""How a person is reached, and who stands in for them."""

import datetime as dt
from typing import Annotated

from pydantic import BaseModel, ConfigDict, Field

from sayso.store.records import Records
from sayso.text import Text


class Absence(BaseModel):
    model_config = ConfigDict(extra="forbid")

    stand_in: str = Field(description="The id of whoever may answer in their place.")
    first_day: dt.date | None = None
    last_day: dt.date | None = None

    @property
    def is_now(self) -> bool:
        return (self.first_day or dt.date.min) <= dt.date.today() <= (self.last_day or dt.date.max)


class UserProfile(BaseModel):
    email: Annotated[str, Field(max_length=200, pattern=r"^([A-Za-z0-9.+_'-]+@[A-Za-z0-9.-]+)?$")] = ""
    chat_id: Annotated[str, Field(max_length=64, pattern=r"^[\w.@+-]*$")] = Field(
        default="", description="Their user id or mobile number in the chat app."
    )
    absence: Absence | None = None


class TeamSettings(BaseModel):
    notice_channel: str | None = Field(
        default=None, description="Tells people of their questions, for workflows that name no channel of their own."
    )


TEAM = Records("team", TeamSettings, Text("team", "团队"))
