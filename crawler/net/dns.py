"""Name resolution. A connection goes to the very addresses that the guard tested."""

import asyncio
import socket
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network
from typing import Any

from twisted.internet.address import IPv4Address as TwistedIPv4
from twisted.internet.address import IPv6Address as TwistedIPv6
from twisted.internet.interfaces import IHostnameResolver
from zope.interface import implementer

Address = IPv4Address | IPv6Address

DNS_TIMEOUT = 15
_NAT64 = ip_network("64:ff9b::/96")
# Clouds hand out credentials at these, besides the link-local ones.
_METADATA = {ip_address("100.100.100.200"), ip_address("fd00:ec2::254")}

# The reactor has one resolver for the whole process, and so there is one set of answers.
_lookups: dict[str, asyncio.Task[list[Address]]] = {}


async def addresses_of(name: str) -> list[Address]:
    """Empty if the name does not resolve."""
    return await asyncio.shield(_lookup(name))


def forget_addresses() -> None:
    _lookups.clear()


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


def _lookup(name: str) -> asyncio.Task[list[Address]]:
    name = name.strip("[]")
    if name not in _lookups:
        _lookups[name] = asyncio.ensure_future(_resolve(name))
    return _lookups[name]


async def _resolve(name: str) -> list[Address]:
    lookup = asyncio.get_running_loop().getaddrinfo(name, None, type=socket.SOCK_STREAM)
    try:
        found = await asyncio.wait_for(lookup, DNS_TIMEOUT)
    except (OSError, UnicodeError):
        return []
    return list(dict.fromkeys(ip_address(info[4][0]) for info in found))


@implementer(IHostnameResolver)
class PinnedResolver:
    def resolveHostName(
        self,
        resolutionReceiver: Any,
        hostName: str,
        portNumber: int = 0,
        addressTypes: Any = None,
        transportSemantics: str = "TCP",
    ) -> Any:
        def deliver(lookup: asyncio.Task[list[Address]]) -> None:
            for address in lookup.result():
                kind = TwistedIPv4 if address.version == 4 else TwistedIPv6
                resolutionReceiver.addressResolved(kind("TCP", str(address), portNumber))
            resolutionReceiver.resolutionComplete()

        resolutionReceiver.resolutionBegan(self)
        _lookup(hostName).add_done_callback(deliver)
        return self

    def cancel(self) -> None:
        """Other requests share the lookup, so it runs on."""
