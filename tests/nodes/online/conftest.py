import pytest

from tests.support.flows import gives, line, step


@pytest.fixture
def do(run):
    """Run one node on the connection "it"."""
    return lambda type, **props: run(line(step("it", type, connection="it", **props), gives("{{ it }}")), consent=True)


@pytest.fixture
def report(folder):
    (folder / "三月 #1.csv").write_bytes(b"a,b\r\n1,2\r\n")
    return str(folder / "三月 #1.csv")
