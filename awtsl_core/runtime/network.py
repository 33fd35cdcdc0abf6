"""Who can reach the app, and whether a request comes from its owner."""

import ipaddress
from collections.abc import Collection, Mapping
from typing import Literal
from urllib.parse import urlsplit

Role = Literal["owner", "visitor", "stranger"]

_SET_BY_PROXIES = ("forwarded", "x-forwarded-", "x-real-ip", "via")


def is_loopback(address: str) -> bool:
    """Whether only this machine can reach an address.

    Args:
        address: A host's name or IP address. With "", Streamlit listens on every interface.

    Returns:
        True for `localhost`, `::1` and all of 127.0.0.0/8.

    Example:
        >>> is_loopback("127.0.1.1"), is_loopback("0.0.0.0")
        (True, False)
    """
    try:
        return ipaddress.ip_address(address).is_loopback
    except ValueError:
        return address.lower() == "localhost"


def role_of(address: str, headers: Mapping[str, str], allowed_hosts: Collection[str] = ()) -> Role:
    """Decide what a browser may do, from the request that opened its connection.

    Args:
        address: Where the app listens.
        headers: The request's.
        allowed_hosts: The names that Streamlit accepts, if it was given any. It has refused all others.

    Returns:
        "owner" for a browser on this machine that reaches a loopback app directly. "stranger" for one that reaches
        it under an unknown name with no sign of a proxy, as a web page does by pointing its own name at loopback.
        "visitor" for all others.

    Example:
        >>> role_of("127.0.0.1", {"Host": "localhost:8501", "X-Forwarded-For": "192.0.2.7"})
        'visitor'
    """
    sent = {name.lower(): value for name, value in headers.items()}
    if not is_loopback(address) or any(name.startswith(_SET_BY_PROXIES) for name in sent):
        return "visitor"
    host = sent.get("host", address)
    if not is_loopback(host) and not is_loopback(urlsplit(f"//{host}").hostname or ""):
        return "visitor" if allowed_hosts else "stranger"
    # A proxy that adds no header still rewrites the host, which then differs from the page's origin.
    return "owner" if urlsplit(sent.get("origin", f"//{host}")).netloc == host else "visitor"
