"""Name resolution. A connection goes to the very addresses that the guard tested."""

import asyncio
import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from urllib.parse import urlsplit

Address = IPv4Address | IPv6Address

DNS_TIMEOUT = 15
_NAT64 = ip_network("64:ff9b::/96")
# Clouds hand out credentials at these, besides the link-local ones.
_METADATA = {ip_address("100.100.100.200"), ip_address("fd00:ec2::254")}


class Resolver:
    """Looks each name up once in a run. A lookup that failed is made again when it is needed."""

    def __init__(self) -> None:
        self._lookups: dict[str, asyncio.Task[list[Address]]] = {}

    async def addresses_of(self, name: str) -> list[Address]:
        """Give an empty list if the name does not resolve."""
        return await asyncio.shield(self.lookup(name))

    async def is_private_host(self, url: str) -> bool:
        addresses = await self.addresses_of(urlsplit(url).hostname or "")
        # One public address among them would let a public site pass for a private one.
        return bool(addresses) and all(map(is_private, addresses))

    def lookup(self, name: str) -> asyncio.Task[list[Address]]:
        name = name.strip("[]")
        if name not in self._lookups:
            self._lookups[name] = asyncio.ensure_future(self._resolve(name))
        return self._lookups[name]

    async def _resolve(self, name: str) -> list[Address]:
        lookup = asyncio.get_running_loop().getaddrinfo(name, None, type=socket.SOCK_STREAM)
        try:
            found = await asyncio.wait_for(lookup, DNS_TIMEOUT)
        except (OSError, UnicodeError):
            del self._lookups[name]
            return []
        return list(dict.fromkeys(ip_address(info[4][0]) for info in found))


def is_private(address: Address) -> bool:
    address = _unwrapped(address)
    return not address.is_global or address.is_multicast


def is_metadata(address: Address) -> bool:
    address = _unwrapped(address)
    return address.is_link_local or address in _METADATA


def _unwrapped(address: Address) -> Address:
    if isinstance(address, IPv4Address):
        return address
    if address in _NAT64:
        return IPv4Address(address.packed[-4:])
    return address.ipv4_mapped or address.sixtofour or address
