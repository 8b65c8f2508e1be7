"""Who is calling: a client's address behind proxies, and whether the operator trusts the caller."""

import hmac
import os
import re
from functools import cache, lru_cache
from ipaddress import IPv4Address, IPv4Network, IPv6Address, IPv6Network, ip_address, ip_network

from sanic import Request
from sanic.exceptions import Forbidden
from sanic.headers import parse_host

from kg.errors import CropdocError

Address = IPv4Address | IPv6Address
Networks = list[IPv4Network | IPv6Network]
_PROXY_HEADERS = ("forwarded", "x-forwarded-for", "x-real-ip", "x-forwarded-host", "via")


def api_token() -> str:
    return os.environ.get("CROPDOC_API_TOKEN", "")


def require_trusted(request: Request) -> None:
    """Lets through the token's holders or, when there is no token, programs on this machine."""
    if token := api_token():
        given = request.headers.get("authorization", "")
        if not hmac.compare_digest(given.encode(errors="replace"), f"Bearer {token}".encode()):
            raise Forbidden("Send the header Authorization: Bearer TOKEN.")
    elif not _is_local_program(request):
        raise Forbidden("Only programs on this machine may call this, unless CROPDOC_API_TOKEN is set.")


@cache
def trusted_proxies() -> Networks:
    return parse_networks(os.environ.get("CROPDOC_TRUSTED_PROXIES", ""))


def parse_networks(setting: str) -> Networks:
    try:
        return [ip_network(word, strict=False) for word in listed(setting)]
    except ValueError as error:
        raise CropdocError(
            f"CROPDOC_TRUSTED_PROXIES: {error}. Give addresses or networks, such as 127.0.0.1,10.0.0.0/8."
        ) from error


def listed(setting: str) -> list[str]:
    return re.findall(r"[^\s,，;；]+", setting)


def client_of(request: Request) -> str:
    return client_behind(
        request.ip, ",".join(request.headers.getall("x-forwarded-for", [])), trusted_proxies()
    )


def client_behind(peer: str, forwarded_for: str, proxies: Networks) -> str:
    """Each proxy adds its caller on the right. Left of the first stranger, anything may be forged."""
    client, hops = ip_address(peer), forwarded_for.split(",")
    while _is_among(client, proxies) and hops and (earlier := _address(hops.pop().strip())):
        client = earlier
    # One IPv6 subscriber has a whole network of addresses to choose from.
    return str(IPv6Network((int(client), 64), strict=False) if client.version == 6 else client)


def _address(hop: str) -> Address | None:
    # Some proxies add the port.
    for written in hop, (parse_host(hop)[0] or "").strip("[]"):
        try:
            address = ip_address(written)
        except ValueError:
            continue
        return getattr(address, "ipv4_mapped", None) or address
    return None


def _is_among(address: Address, networks: Networks) -> bool:
    return any(address in network for network in networks)


def _is_local_program(request: Request) -> bool:
    """Not a proxy on this machine, and not a web page in a browser on it."""
    own_address = request.conn_info.server if request.conn_info else ""
    is_relayed = any(header in request.headers for header in ("origin", *_PROXY_HEADERS))
    return not is_relayed and _is_direct(request.ip, request.headers.get("host", ""), own_address)


@lru_cache(16)
def _is_direct(peer: str, host: str, own_address: str) -> bool:
    address = ip_address(peer)
    is_own_name = parse_host(host)[0] in ("localhost", parse_host(own_address)[0])
    return address.is_loopback and is_own_name and not _is_among(address, trusted_proxies())
