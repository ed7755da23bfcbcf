from pathlib import Path

import pytest

from tests.support.flows import gives, line, step


@pytest.fixture
def one(run):
    """Run one node, and give the Result."""
    return lambda type, **props: run(line(step("it", type, **props), gives("{{ it }}")))


@pytest.fixture
def written(one):
    """Run one node, and give the paths of the files that it wrote."""

    def written(type, **props):
        result = one(type, **props)
        assert result.success, result.errors
        return list(map(Path, result.artifacts.files))

    return written
