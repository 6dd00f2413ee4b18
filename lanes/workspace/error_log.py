"""Unexpected exceptions: the user gets one line, and the traceback goes to a log file."""

import logging
import threading
from contextlib import suppress
from functools import cache
from logging.handlers import RotatingFileHandler

from lanes.workspace.errors import WorkspaceError
from lanes.workspace.home import Home

MAX_LOG_BYTES = 5_000_000
MAX_CAUSE_CHARS = 300
log = logging.getLogger(__name__)


@cache
def get_log_home() -> Home:
    """Return the home at start-up. `sentinel demo` then switches to a home that it deletes."""
    return Home.from_environment()


def format_unexpected_error(error: BaseException) -> str:
    """Return one line that names `error` and the log file. The caller must log `error`."""
    text = " ".join(f"{type(error).__name__}: {error}".split())[:MAX_CAUSE_CHARS]
    # The message may quote an agent's text, which must not act on the terminal.
    cause = "".join(filter(str.isprintable, text)).rstrip(".: ")
    return f"Unexpected error ({cause}). The traceback is in {get_log_home().error_log}"


def report_unexpected_error(error: BaseException, context: str) -> str:
    """Log `error` with the sentence `context`, and return the line to show to the user."""
    log.error("%s", context, exc_info=error)
    return format_unexpected_error(error)


class TerminalFormatter(logging.Formatter):
    """Replaces a record's traceback with the path of the log file."""

    def format(self, record: logging.LogRecord) -> str:
        message = record.getMessage()
        if record.exc_info and (error := record.exc_info[1]):
            first_line = message.partition("\n")[0].rstrip(".")
            message = f"{first_line}. {format_unexpected_error(error)}"
        return f"{self.formatTime(record, '%X')} {message}"


class TracebackFileHandler(RotatingFileHandler):
    """Appends the records that have a traceback. The first of them creates the file."""

    def __init__(self) -> None:
        path = get_log_home().error_log
        super().__init__(
            path, maxBytes=MAX_LOG_BYTES, backupCount=1, delay=True, errors="backslashreplace"
        )
        self.setFormatter(logging.Formatter("%(asctime)s %(process)d %(name)s: %(message)s"))

    def emit(self, record: logging.LogRecord) -> None:
        if record.exc_info:
            with suppress(WorkspaceError):
                get_log_home().create()
            super().emit(record)


def log_thread_exception(failure: threading.ExceptHookArgs) -> None:
    if isinstance(failure.exc_value, Exception):
        report_unexpected_error(failure.exc_value, "A background thread failed.")


def configure_logging() -> None:
    """Send this process's errors to standard error, and their tracebacks to the log file."""
    terminal_handler = logging.StreamHandler()
    terminal_handler.setFormatter(TerminalFormatter())
    logging.basicConfig(level=logging.ERROR, handlers=[TracebackFileHandler(), terminal_handler])
    # On a full disk, logging would print its own traceback for each record.
    logging.raiseExceptions = False
    threading.excepthook = log_thread_exception
