"""Keeps a server's caller out of the server's own network."""

import socket
from ipaddress import IPv4Address, IPv6Address, IPv6Network, ip_address

import httpx2

from knarr.errors import Forbidden, Unavailable

_NAT64 = IPv6Network("64:ff9b::/96")


def resolve(host: str) -> list[str]:
    found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return list(dict.fromkeys(str(address[0]) for *_, address in found))


def is_public(text: str) -> bool:
    address = ip_address(text)
    if isinstance(address, IPv6Address):
        # These kinds of address lead to the IPv4 address that they carry.
        carried = IPv4Address(address.packed[-4:]) if address in _NAT64 else address.ipv4_mapped or address.sixtofour
        if carried:
            return is_public(str(carried))
        if address.is_site_local:
            return False
    return address.is_global and not address.is_multicast and not address.is_reserved


def public_addresses(url: httpx2.URL) -> list[str]:
    """Connect to these and not to the name, which could resolve differently a second time."""
    try:
        addresses = resolve(url.raw_host.decode())
    except (OSError, UnicodeError):
        raise Unavailable(f"Cannot find the host {url.host}.") from None
    if not all(map(is_public, addresses)):
        raise Forbidden(
            f"{url.host} has a private address, which this server does not fetch from. "
            'Its operator can set private_addresses = "allow".'
        )
    return addresses


class PublicTransport(httpx2.HTTPTransport):
    """Checks every request, and so every redirect."""

    def __init__(self) -> None:
        # Connections are pooled by address, and one that was verified for a name must not serve another.
        super().__init__(limits=httpx2.Limits(max_keepalive_connections=0))

    def handle_request(self, request: httpx2.Request) -> httpx2.Response:
        *first, last = public_addresses(request.url)
        for address in first:
            try:
                return self._send_to(address, request)
            except (httpx2.ConnectError, httpx2.ConnectTimeout):
                continue
        return self._send_to(last, request)

    def _send_to(self, address: str, request: httpx2.Request) -> httpx2.Response:
        extensions = {**request.extensions, "sni_hostname": request.url.raw_host.decode()}
        url = request.url.copy_with(host=address)
        return super().handle_request(httpx2.Request("GET", url, headers=request.headers, extensions=extensions))
