import pytest

from sayso.drivers.tables import stored
from sayso.drivers.tables.reading import Options, read_files
from sayso.drivers.tables.session import Session


@pytest.fixture
def reading(tmp_path):
    """Read text, bytes or a path as excel_read does."""

    def reading(content, name="a.csv", **options):
        if isinstance(content, str | bytes):
            (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
            content = tmp_path / name
        with Session(tmp_path / "read.parquet") as session:
            return read_files(session, content if isinstance(content, list) else [content], Options(**options))

    return reading


@pytest.fixture
def read(reading):
    """The same, as lists with the header first."""

    def read(*arguments, **options):
        table = reading(*arguments, **options).table
        return [list(table.columns), *(list(row.values()) for row in stored.rows(table))]

    return read


@pytest.fixture
def made(one):
    """Run one node, and give its table as lists with the header first."""

    def made(type, **props):
        result = one(type, **props)
        assert result.success, result.errors
        return [result.output["columns"], *(list(row.values()) for row in result.output["rows"])]

    return made
