"""Checks of the CROPDOC_* variables, by the code that will read them. No secret is shown."""

import os
from difflib import get_close_matches
from importlib.util import find_spec

from bot.channels.wechat.account import Channel, configured_account
from cropdoc.checks import Caution
from kg.errors import CropdocError

PREFIX = "CROPDOC_"
KNOWN = [
    PREFIX + name
    for name in """
    ACTION_SERVER ALLOWED_ORIGINS API_TOKEN CONTACT GRAPH HOME LOG_DAYS LOG_FORMAT NAME NEO4J_PASSWORD
    NEO4J_USER PESTICIDES RATE_LIMIT REDIS TRUSTED_PROXIES WECHAT_AES_KEY WECHAT_APP_ID WECHAT_MODE
    WECHAT_TOKEN WECOM_AES_KEY WECOM_CORP_ID WECOM_TOKEN
    """.split()
]
_SHORTEST_TOKEN = 16


def names() -> str:
    given = sorted(name for name in os.environ if name.upper().startswith(PREFIX))
    if unknown := [name for name in given if name not in KNOWN]:
        raise CropdocError(" ".join(map(_misspelt, unknown)))
    return ", ".join(name for name in given if os.environ[name]) or "all at their defaults"


def server(address: str | None) -> str:
    if not find_spec("rasa"):
        return "not checked, as no server runs without Rasa"
    if risks := _risks(address or ""):
        raise Caution(" ".join(risks))
    return "its settings are valid, and none is unsafe"


def account(channel: Channel) -> str:
    if not (found := configured_account(channel)):
        return "not set"
    if found.mode != "safe":
        raise Caution(
            f"In {found.mode} mode a message's text is not signed. "
            "Choose 安全模式, give cropdoc its key and AppID, and unset CROPDOC_WECHAT_MODE."
        )
    return f"safe mode, at {found.path}"


def _misspelt(name: str) -> str:
    # Every name would be close to every other with the prefix left on.
    endings = [known.removeprefix(PREFIX) for known in KNOWN]
    meant = get_close_matches(name.upper().removeprefix(PREFIX), endings, 1)
    return f"{name} is not a setting. " + (f"Did you mean {PREFIX}{meant[0]}?" if meant else "Unset it.")


def _risks(address: str) -> list[str]:
    """Raises for a value that the server would refuse."""
    from bot.access import api_token, parse_networks
    from bot.channels.web.origins import ANY, parse_origins
    from bot.logs import log_format
    from bot.rate_limit import per_minute

    log_format()
    proxies, token = parse_networks(os.environ.get("CROPDOC_TRUSTED_PROXIES", "")), api_token()
    risks = {
        "CROPDOC_API_TOKEN can be guessed: give it 16 random characters or more.": (
            0 < len(token) < _SHORTEST_TOKEN
        ),
        "CROPDOC_ALLOWED_ORIGINS lets any site embed the assistant: name yours.": (
            ANY in parse_origins(os.environ.get("CROPDOC_ALLOWED_ORIGINS", ""))
        ),
        "CROPDOC_TRUSTED_PROXIES lets anyone forge an address: name only your proxies.": any(
            network.prefixlen == 0 for network in proxies
        ),
        "CROPDOC_RATE_LIMIT is 0: limit requests in your proxy, or unset it.": not per_minute(),
        "The graph's address holds its password: move that to CROPDOC_NEO4J_PASSWORD.": (
            "://" in address and "@" in address
        ),
    }
    return [risk for risk, applies in risks.items() if applies]
