"""Label Studio's guards against private addresses, set so that they let only the backend through.

It has no list of allowed addresses. Its own banned ranges can be turned off, though, and all but a part given again.
"""

import socket
from collections.abc import Iterable
from ipaddress import IPv4Network, IPv6Network, ip_network
from urllib.parse import urlsplit

LOOPBACK = ("127.0.0.0/8", "::1/128")
# What Label Studio 1.23 bans by default, without the ranges that lie within others.
_RESERVED = """
    0.0.0.0/8 10.0.0.0/8 100.64.0.0/10 127.0.0.0/8 169.254.0.0/16 172.16.0.0/12 192.0.0.0/24 192.0.2.0/24
    192.88.99.0/24 192.168.0.0/16 198.18.0.0/15 198.51.100.0/24 203.0.113.0/24 224.0.0.0/4 240.0.0.0/4
    ::/128 ::1/128 ::ffff:0:0/96 ::ffff:0:0:0/96 64:ff9b::/96 64:ff9b:1::/48 100::/64 2001::/32 2001:20::/28
    2001:db8::/32 2002::/16 fc00::/7 fe80::/10 ff00::/8
"""


def allowing(networks: Iterable[str]) -> dict[str, str]:
    """Label Studio's settings, without their prefix, under which these are the only private addresses that it calls."""
    banned = _RESERVED.split()
    for allowed in networks:
        banned = [str(part) for whole in banned for part in _without(whole, allowed)]
    return {"USE_DEFAULT_BANNED_SUBNETS": "false", "USER_ADDITIONAL_BANNED_SUBNETS": ",".join(banned)}


def advice(backend_url: str) -> str:
    """How to let Label Studio call the backend, if the two machines resolve its name alike."""
    host = urlsplit(backend_url).hostname
    try:
        found = sorted({str(entry[4][0]) for entry in socket.getaddrinfo(host, None)})
    except OSError:
        return f"Set CURALOOP_PUBLIC_URL to the IP address that {host} has for Label Studio, and try again."
    allowed = LOOPBACK if all(ip_network(address).is_loopback for address in found) else found
    settings = (f"\nLABEL_STUDIO_{name}={value}" for name, value in allowing(allowed).items())
    return f"To allow just {' and '.join(allowed)}, start Label Studio with these two variables:{''.join(settings)}"


def _without(whole: str, part: str) -> list[IPv4Network | IPv6Network]:
    outer, inner = ip_network(whole), ip_network(part)
    if not outer.overlaps(inner):
        return [outer]
    if inner.prefixlen <= outer.prefixlen:
        return []
    return [rest for half in outer.subnets() for rest in _without(str(half), part)]
