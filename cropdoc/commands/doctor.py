from collections.abc import Callable

import typer

from cropdoc.checks import Caution
from cropdoc.commands.options import GraphOption
from kg.errors import CropdocError
from models.errors import ModelError


def doctor(graph: GraphOption = None) -> None:
    """Check the installation and its settings, changing nothing. Exits with 1 on a fault."""
    from cropdoc.checks import installation, services, settings

    checks: dict[str, Callable[[], str]] = {
        "Python": installation.python,
        "home": installation.home,
        "disk": lambda: installation.disk(graph),
        "model": installation.model,
        "graph": lambda: services.graph(graph),
        "pesticides": installation.pesticides,
        "question log": installation.log,
        "settings": settings.names,
        "server": lambda: settings.server(graph),
        "Redis": services.redis,
        "action server": services.action_server,
        "WeChat": lambda: settings.account("wechat"),
        "WeCom": lambda: settings.account("wecom"),
        "training": installation.training,
    }
    verdicts = []
    for name, check in checks.items():
        verdict, found = _outcome(check)
        print(f"{verdict:9}{name:15}{' '.join(found.split())}", flush=True)
        verdicts.append(verdict)
    raise typer.Exit("FAULT" in verdicts)


def _outcome(check: Callable[[], str]) -> tuple[str, str]:
    try:
        return "ok", check()
    except Caution as caution:
        return "warning", str(caution)
    except (CropdocError, ModelError, OSError) as error:
        return "FAULT", str(error)
    except ImportError as error:
        return "FAULT", f"{error}. Install cropdoc again; the assistant's parts need Python 3.10."
