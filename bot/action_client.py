"""Where the action server is, if the actions do not run in the assistant's own process."""

import os

from rasa.utils.endpoints import EndpointConfig

from bot.access import api_token

_CHECK_SECONDS = 4


def action_endpoint(from_file: EndpointConfig | None) -> EndpointConfig | None:
    """CROPDOC_ACTION_SERVER, or else what endpoints.yml names, with CROPDOC_API_TOKEN to show to it."""
    address = os.environ.get("CROPDOC_ACTION_SERVER")
    endpoint = EndpointConfig(address) if address else from_file
    if endpoint and (token := api_token()):
        endpoint.headers["Authorization"] = f"Bearer {token}"
    return endpoint


async def check_action_server(endpoint: EndpointConfig) -> None:
    """A GET of its webhook tries the address, the token and its own graph."""
    async with endpoint.session() as session:
        await session.get(endpoint.url, timeout=_CHECK_SECONDS, raise_for_status=True)
