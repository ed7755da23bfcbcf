"""LibreOffice as the judge of the files that Sayso writes."""

import os
import subprocess

import pytest

from sayso.drivers.pdf.converting import libreoffice


@pytest.fixture(scope="session")
def saved_by_libreoffice(tmp_path_factory):
    """Open a file, work out its formulas, and save it in the format given."""
    if not libreoffice() and not os.environ.get("CI"):
        pytest.skip("LibreOffice is not installed")
    profile = tmp_path_factory.mktemp("profile")
    # Otherwise it would show the values that Sayso saved.
    (profile / "user").mkdir()
    (profile / "user" / "registrymodifications.xcu").write_text(
        '<oor:items xmlns:oor="http://openoffice.org/2001/registry"><item oor:path="/org.openoffice.Office.Calc/'
        'Formula/Load"><prop oor:name="OOXMLRecalcMode"><value>0</value></prop></item></oor:items>'
    )

    def saved(path, format):
        folder = tmp_path_factory.mktemp("saved")
        command = [libreoffice(), f"-env:UserInstallation={profile.as_uri()}", "--headless", "--convert-to", format]
        subprocess.run([*command, "--outdir", folder, path], check=True, capture_output=True, timeout=120)
        return next(folder.iterdir())

    return saved
