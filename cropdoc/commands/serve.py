import os
import sys
from concurrent.futures import ThreadPoolExecutor
from importlib.util import find_spec
from typing import Annotated

import typer

from cropdoc.commands.options import GraphOption
from kg.errors import CropdocError

HostOption = Annotated[str, typer.Option(help="The address to listen on. 0.0.0.0 opens it to the network.")]


def serve(graph: GraphOption = None, port: int = 5005, host: HostOption = "127.0.0.1") -> None:
    """Start the assistant: the chat page, the widget, WeChat and the REST channel."""
    prepare_assistant(graph)
    from bot import server

    server.serve(host, port)


def shell(graph: GraphOption = None) -> None:
    """Chat in this terminal, in `rasa shell`."""
    if not sys.stdin.isatty():
        raise CropdocError("The shell needs a terminal. To pipe questions in, use `cropdoc ask`.")
    prepare_assistant(graph)
    from bot import shell as rasa_shell

    rasa_shell.shell()


def actions(graph: GraphOption = None, port: int = 5055, host: HostOption = "127.0.0.1") -> None:
    """Run the custom actions as a separate server, for CROPDOC_ACTION_SERVER to name."""
    prepare_assistant(graph)
    from bot.action_server import serve_actions

    serve_actions(host, port)


def prepare_assistant(graph: str | None) -> None:
    if not find_spec("rasa"):
        raise CropdocError(
            f"This command needs Rasa, which runs only on Python 3.10, not {sys.version.split()[0]}. "
            "Give --python 3.10 to `uv run` or `uv tool install`."
        )
    from bot.project import quieten, trained_model
    from cropdoc.own_graph import ready_graph
    from kg.pesticides import pesticide_list

    pesticide_list()
    with ThreadPoolExecutor(1) as pool:
        if not graph:
            # First use trains Rasa's rules while the handbook builds. A failure recurs when they are loaded.
            pool.submit(trained_model)
        os.environ["CROPDOC_GRAPH"] = ready_graph(graph)
    quieten()
