"""`sayso serve` in a process that can reach one loopback port, look up no name, and start no program."""

import asyncio
import socket
import sys
from types import SimpleNamespace

from sayso.cli.main import main

_LAUNCHES = ("subprocess.Popen", "os.exec", "os.posix_spawn", "os.system", "os.fork", "os.startfile")


def seal(port):
    # uvloop's native sockets would not pass the hook.
    sys.modules["uvloop"] = SimpleNamespace(new_event_loop=asyncio.SelectorEventLoop)

    def refuse(event, arguments):
        if (
            event in ("socket.getaddrinfo", "socket.gethostbyname", "socket.gethostbyaddr")
            and arguments[0] != "127.0.0.1"
        ):
            raise socket.gaierror(socket.EAI_NONAME, "sealed")
        if event in _LAUNCHES or (event in ("socket.connect", "socket.sendto") and arguments[1] != ("127.0.0.1", port)):
            raise PermissionError(13, "sealed")

    sys.addaudithook(refuse)


if __name__ == "__main__":
    seal(int(sys.argv.pop(1)))
    main()
