"""Brings a database to the schema of this release. `python -m sayso.store.upgrade MESSAGE` writes a new migration."""

import sys
from pathlib import Path
from typing import TYPE_CHECKING

import sqlalchemy as sa

from sayso.errors import StorageError
from sayso.store.schema import whole_schema
from sayso.text import Text

if TYPE_CHECKING:
    from alembic.config import Config

# Known here, so that a database that is new or current is opened without the slow import of Alembic.
HEAD = "0006"

_POSTGRES_LOCK = 0x5A150
_versions = sa.Table("alembic_version", sa.MetaData(), sa.Column("version_num", sa.String(32), primary_key=True))


def alembic_config(db: sa.Connection) -> "Config":
    from alembic.config import Config

    config = Config(attributes={"connection": db})
    config.set_main_option("script_location", str(Path(__file__).with_name("migrations")).replace("%", "%%"))
    return config


def _version(db: sa.Connection) -> str | None:
    return db.scalar(sa.select(_versions.c.version_num)) if sa.inspect(db).has_table(_versions.name) else None


def bring_up_to_date(engine: sa.Engine) -> None:
    """All or nothing, and by one process at a time."""
    with engine.begin() as db:
        if _version(db) == HEAD:
            return
        is_embedded = engine.dialect.name == "sqlite"
        db.exec_driver_sql("BEGIN IMMEDIATE" if is_embedded else f"SELECT pg_advisory_xact_lock({_POSTGRES_LOCK})")
        version = _version(db)
        if version is None:
            whole_schema().create_all(db)
            _versions.create(db)
            db.execute(_versions.insert().values(version_num=HEAD))
        elif version > HEAD:
            message = Text(
                "This data was last used by a newer Sayso. Upgrade this one, or restore a backup.",
                "这些数据已被更新版本的 Sayso 使用过。请升级本程序，或从备份恢复。",
            )
            raise StorageError("NEWER_DATA", message)
        else:
            from alembic import command

            command.upgrade(alembic_config(db), HEAD)


def _write_migration(message: str) -> None:
    from alembic import command

    with sa.create_engine("sqlite://").begin() as db:
        command.upgrade(alembic_config(db), "head")
        command.revision(alembic_config(db), message, autogenerate=True, rev_id=f"{int(_version(db) or 0) + 1:04}")


if __name__ == "__main__":
    _write_migration(sys.argv[1])
