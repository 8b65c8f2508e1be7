"""Gives plain `rasa` commands in bot/ cropdoc's graph, model and safe defaults.

It is also installed as `rasa_plus`, the one module in which Rasa 3.6 looks for plugins. In the
folder of any other Rasa project it does nothing.
"""

import sys
from argparse import Namespace
from pathlib import Path

import pluggy

_GUARDS = ("ssl_certificate", "auth_token", "jwt_secret")


def init_hooks(manager: pluggy.PluginManager) -> None:
    config = Path("config.yml")
    if config.is_file() and b"bot.nlu.CropdocReader" in config.read_bytes():
        manager.register(sys.modules[__name__])


@pluggy.HookimplMarker("rasa")
def configure_commandline(cmdline_arguments: Namespace) -> None:
    from bot.project import quieten, skip_telemetry_set_up

    skip_telemetry_set_up()
    command = f"{cmdline_arguments.func.__module__}.{cmdline_arguments.func.__name__}"
    if replacement := _replacement(command, cmdline_arguments):
        quieten()
        cmdline_arguments.func = lambda _: _run(replacement)


def _replacement(command: str, arguments: Namespace) -> list[str] | None:
    """The `cropdoc` command that does the same."""
    names_host = any(word.startswith(("-i", "--interface")) for word in sys.argv)
    host = arguments.interface if names_host and "interface" in arguments else "127.0.0.1"
    if command.startswith("rasa.cli.run.") and any(getattr(arguments, name, None) for name in _GUARDS):
        sys.exit("cropdoc: Rasa's TLS and token options do nothing here. docs/operating.md says what to use.")
    match command:
        case "rasa.cli.shell.shell":
            return ["shell"]
        case "rasa.cli.run.run" if arguments.enable_api or arguments.cors:
            sys.exit(
                "cropdoc: --enable-api and --cors are unsafe here. docs/serving.md gives the settings to use."
            )
        case "rasa.cli.run.run":
            return ["serve", "--port", str(arguments.port), "--host", host]
        case "rasa.cli.run.run_actions":
            return ["actions", "--port", str(arguments.port), "--host", host]
        case _:
            return None


def _run(words: list[str]) -> None:
    from cropdoc.cli import main

    sys.argv = ["cropdoc", *words]
    main()
