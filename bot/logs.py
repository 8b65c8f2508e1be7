"""A server's log on standard error: plain errors, or a line of JSON for each turn and error."""

import json
import logging
import os
import traceback
from datetime import datetime, timezone
from typing import Any

import structlog

from kg.errors import CropdocError

turn_logger = logging.getLogger("bot.turns")


class JsonLines(logging.Formatter):
    def format(self, record: logging.LogRecord) -> str:
        line: dict[str, Any] = {
            "time": datetime.fromtimestamp(record.created, timezone.utc).isoformat(timespec="milliseconds"),
            "level": record.levelname.lower(),
            "logger": record.name,
            # Libraries put values on the lines after the first.
            "event": record.getMessage().partition("\n")[0],
            **getattr(record, "fields", {}),
        }
        if record.exc_info and (error := record.exc_info[1]):
            # An exception's own message may quote the question, so only its type and place are given.
            frames = traceback.extract_tb(error.__traceback__)
            line |= {"error": type(error).__name__, "stack": [f"{f.filename}:{f.lineno}" for f in frames]}
        return json.dumps(line)


def log_format() -> str:
    setting = os.environ.get("CROPDOC_LOG_FORMAT", "").strip().lower() or "text"
    if setting not in ("text", "json"):
        raise CropdocError(f"CROPDOC_LOG_FORMAT is {setting!r}. The formats are text and json.")
    return setting


def set_up_logs() -> None:
    setting, handler = log_format(), logging.StreamHandler()
    logging.basicConfig(handlers=[handler], format="%(message)s", force=True)
    logging.getLogger("bot").setLevel(logging.INFO)
    turn_logger.disabled = setting == "text"
    if setting == "json":
        handler.setFormatter(JsonLines())
        # Rasa's structured events carry messages and trackers. Only their names are passed on.
        structlog.configure(
            processors=[lambda _logger, _level, event: str(event["event"])],
            logger_factory=structlog.stdlib.LoggerFactory(),
        )
