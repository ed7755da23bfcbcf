"""Which addresses a workflow may call. Intranet ones are normal here; link-local ones hold cloud credentials."""

import ipaddress
import os
from fnmatch import fnmatchcase

from sayso.errors import StepError
from sayso.text import Text

Address = ipaddress.IPv4Address | ipaddress.IPv6Address

# Metadata services that are not link-local: Alibaba Cloud's, and AWS's over IPv6.
_METADATA = {ipaddress.ip_address("100.100.100.200"), ipaddress.ip_address("fd00:ec2::254")}
_NAT64 = ipaddress.ip_network("64:ff9b::/96")


def _address(text: str) -> Address:
    address = ipaddress.ip_address(text.partition("%")[0])
    if isinstance(address, ipaddress.IPv6Address) and (address.ipv4_mapped or address in _NAT64):
        return ipaddress.IPv4Address(int(address) & 0xFFFFFFFF)
    return address


def _is_listed(entry: str, host: str, addresses: list[Address]) -> bool:
    try:
        network = ipaddress.ip_network(entry, strict=False)
    except ValueError:
        return fnmatchcase(host.lower().rstrip("."), entry.lower())
    return bool(addresses) and all(address in network for address in addresses)


def refuse_link_local(host: str, resolved: list[str]) -> None:
    if any(address.is_link_local or address in _METADATA for address in map(_address, resolved)):
        message = Text(
            f'"{host}" is a link-local or cloud metadata address, which workflows may not call.',
            f"“{host}”是链路本地地址或云主机元数据地址，工作流不能访问。",
        )
        raise StepError("ADDRESS_REFUSED", message)


def check_address(host: str, resolved: list[str]) -> None:
    """Raises StepError unless a host, which has these IP addresses, may be called."""
    refuse_link_local(host, resolved)
    allowed = os.environ.get("SAYSO_ALLOWED_HOSTS", "").replace(",", " ").split()
    if allowed and not any(_is_listed(entry, host, list(map(_address, resolved))) for entry in allowed):
        message = Text(
            f'"{host}" is not on the allow-list. The owner can add it to SAYSO_ALLOWED_HOSTS.',
            f"“{host}”不在允许访问的名单内。管理员可以把它加入 SAYSO_ALLOWED_HOSTS。",
        )
        raise StepError("ADDRESS_REFUSED", message)


async def check_host(host: str) -> None:
    """Resolve a host name and check it. One that does not resolve here may still be known to a proxy."""
    import asyncio

    try:
        resolved = [str(_address(host))]
    except ValueError:
        try:
            resolved = [str(found[4][0]) for found in await asyncio.get_running_loop().getaddrinfo(host, None)]
        except (OSError, UnicodeError):
            resolved = []
    check_address(host, resolved)
