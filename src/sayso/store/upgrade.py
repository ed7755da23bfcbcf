"""Brings a database to the schema of this release."""

import sqlalchemy as sa

from sayso.store.schema import whole_schema


def bring_up_to_date(engine: sa.Engine) -> None:
    with engine.begin() as connection:
        whole_schema().create_all(connection)
