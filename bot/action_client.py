"""Where the action server is, if the actions do not run in the assistant's own process."""

import os

from rasa.utils.endpoints import EndpointConfig


def action_endpoint(from_file: EndpointConfig | None) -> EndpointConfig | None:
    """CROPDOC_ACTION_SERVER, or else what endpoints.yml names, with CROPDOC_API_TOKEN to show to it."""
    address = os.environ.get("CROPDOC_ACTION_SERVER")
    endpoint = EndpointConfig(address) if address else from_file
    if endpoint and (token := os.environ.get("CROPDOC_API_TOKEN")):
        endpoint.headers["Authorization"] = f"Bearer {token}"
    return endpoint
