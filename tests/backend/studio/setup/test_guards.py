"""Only the lists of ranges are read here. Nothing is sent to any of these addresses."""

from ipaddress import ip_address, ip_network

import pytest

from backend.studio.setup.guards import advice

ADDRESSES = ["127.0.0.1", "::1", "10.1.2.3", "10.1.2.4", "169.254.0.9", "192.168.0.7", "fd00::5", "fd00::6"]


def let_through(banned, addresses):
    ranges = list(map(ip_network, banned.split(",")))
    return [one for one in addresses if not any(ip_address(one) in whole for whole in ranges)]


@pytest.mark.parametrize(
    ("url", "allowed"),
    [
        ("http://localhost:9090", ["127.0.0.1", "::1"]),
        ("http://10.1.2.3:9090", ["10.1.2.3"]),
        ("http://[fd00::5]:9090", ["fd00::5"]),
    ],
)
def test_advice_keeps_every_private_address_banned_but_the_backends(url, allowed):
    settings = dict(line.split("=") for line in advice(url).splitlines()[1:])
    assert settings.pop("LABEL_STUDIO_USE_DEFAULT_BANNED_SUBNETS") == "false"
    assert let_through(settings.pop("LABEL_STUDIO_USER_ADDITIONAL_BANNED_SUBNETS"), ADDRESSES) == allowed
    assert not settings
