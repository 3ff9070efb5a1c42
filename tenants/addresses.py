"""Which network addresses a tenant's URLs may lead to."""

import re
from collections.abc import Collection, Iterable
from ipaddress import IPv4Address, IPv6Address, ip_address, ip_network

from django.core.exceptions import ValidationError
from django.utils.translation import gettext as _
from urllib3.exceptions import LocationParseError
from urllib3.util import parse_url

Address = IPv4Address | IPv6Address

_GLOBAL_UNICAST_V6 = ip_network("2000::/3")
# Some Python versions call these global, yet they tunnel to other addresses or reach a cloud host.
_NOT_PUBLIC = tuple(
    map(
        ip_network,
        ("168.63.129.16/32", "192.0.0.0/24", "192.88.99.0/24", "2001::/23", "2002::/16", "3fff::/20"),
    )
)
_HOST = re.compile(r"[a-z0-9_-]{1,63}(\.[a-z0-9_-]{1,63})*|\[[0-9a-f:.]+\]")


def parse_address(text: str) -> Address:
    """Read an IP address; an IPv4 address in IPv6 spelling is that IPv4 address."""
    address = ip_address(text.strip("[]"))
    return (address.ipv4_mapped or address) if isinstance(address, IPv6Address) else address


def is_public(address: Address) -> bool:
    if address.version == 6 and address not in _GLOBAL_UNICAST_V6:
        return False
    special = address.is_multicast or any(address in network for network in _NOT_PUBLIC)
    return address.is_global and not special


def is_permitted(
    address: Address, host: str, port: int, grants: Collection[str], networks: Iterable[str]
) -> bool:
    """A private address needs both a grant of the host and a network that the installation opens."""
    if is_public(address):
        return True
    granted = host in grants or f"{host}:{port}" in grants
    return granted and any(address in ip_network(network, strict=False) for network in networks)


def clean_host(host: str | None) -> str | None:
    """The host of a parsed URL as grants spell it, or None if it is no host name or address."""
    host = (host or "").removesuffix(".")
    return host if len(host) <= 253 and _HOST.fullmatch(host) else None


def clean_grant(text: str) -> str:
    """Reduce what an operator typed or pasted (host, host:port or URL) to `host` or `host:port`."""
    text = text.strip()
    try:
        url = parse_url(text if "://" in text else f"http://{text}")
    except LocationParseError:
        url = None
    host = clean_host(url.host) if url else None
    # Without a scheme, a path is most likely a network's prefix length, and grants are single hosts.
    if url is None or host is None or ("://" not in text and url.path):
        raise ValidationError(_("“%(host)s” is not a host name or address.") % {"host": text})
    return f"{host}:{url.port}" if url.port else host


def clean_domain(text: str) -> str:
    """A domain as browsers send it in the Host header."""
    domain = clean_grant(text).split(":")[0]
    if not re.fullmatch(r"[a-z0-9.-]+", domain):
        raise ValidationError(_("“%(host)s” is not a host name or address.") % {"host": text})
    return domain
