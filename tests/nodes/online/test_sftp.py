"""Against AsyncSSH's server."""

import asyncio
import re
import threading

import asyncssh
import pytest

from sayso.errors import RequestError
from sayso.service.settings import connections

HOST_KEY, USERS_KEY = (asyncssh.generate_private_key("ssh-ed25519") for _ in range(2))


@pytest.fixture
def bank(space, tmp_path):
    """Gives the server's folder, and a function that saves the connection."""
    (root := tmp_path / "bank" / "in").mkdir(parents=True)
    passwords = []

    class Server(asyncssh.SSHServer):
        def password_auth_supported(self):
            return True

        def validate_password(self, user, password):
            passwords.append(password)
            return password == "pass-word"

    async def listen():
        return await asyncssh.listen(
            "127.0.0.1",
            0,
            server_factory=Server,
            server_host_keys=[HOST_KEY],
            authorized_client_keys=asyncssh.import_authorized_keys(USERS_KEY.export_public_key().decode()),
            sftp_factory=lambda channel: asyncssh.SFTPServer(channel, chroot=bytes(root.parent)),
        )

    loop = asyncio.new_event_loop()
    server = loop.run_until_complete(listen())
    threading.Thread(target=loop.run_forever, daemon=True).start()
    usual = {"host": "127.0.0.1", "port": server.get_port(), "user": "li", "fingerprint": HOST_KEY.get_fingerprint()}
    yield root, lambda **settings: connections.save(space, "it", "sftp", usual | settings), passwords
    loop.call_soon_threadsafe(server.close)
    loop.call_soon_threadsafe(loop.stop)


def test_no_password_goes_to_a_server_that_is_not_confirmed(space, bank):
    _, save, passwords = bank
    for fingerprint in ("", USERS_KEY.get_fingerprint()):
        save(password="pass-word", fingerprint=fingerprint)
        with pytest.raises(RequestError, match=re.escape(HOST_KEY.get_fingerprint())):
            connections.test(space, "it")
    assert passwords == []
    save(password="wrong")
    with pytest.raises(RequestError, match="LOGIN_FAILED"):
        connections.test(space, "it")
    save(password="", private_key=USERS_KEY.export_private_key().decode().replace("\n", ""))
    assert connections.test(space, "it").en == "Signed in. Files and folders: 1."


def test_a_file_goes_up_whole_is_not_overwritten_unasked_and_comes_back(bank, do, report):
    root, save, _ = bank
    save(password="pass-word")
    assert do("drive_upload", folder="in", file=report).output == {"id": "in/三月 #1.csv"}
    assert do("drive_upload", folder="in", file=report).errors[0].code == "FILE_EXISTS"
    (root / "三月 #1.csv").write_text("old")
    assert do("drive_upload", folder="in", file=report, replace=True).success
    (listed,) = do("drive_list", folder="in").output["rows"]
    assert do("drive_download", file=listed["id"]).output == {"name": "三月 #1.csv", "size": 10}
    assert do("drive_upload", folder="none", file=report).errors[0].code == "SERVICE_REFUSED"
    assert do("online_sheet_read", book="in/a.xlsx").errors[0].code == "BAD_PROP"
