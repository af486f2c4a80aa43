"""From a command line to its command, and the one error handler."""

from __future__ import annotations

import argparse
import os
import sys
from collections.abc import Callable, Sequence
from importlib import import_module
from pathlib import Path

from council import __version__
from council.base import errors, jsondata, language, resources
from council.base.messages import Message
from council.base.terminal import harmless
from council.cli import Reply, add_common, overview
from council.cli.parsing import Parser, stated_language


def parse(argv: Sequence[str], shadow: Callable[[Path], None]) -> argparse.Namespace:
    """Reads a command line. The namespace's `handler` runs it."""
    commands = resources.table("commands")
    if argv and argv[0].split("=")[0] == "--language":
        length = 1 if "=" in argv[0] else 2
        argv = [*(argv[length:] or ["--help"]), *argv[:length]]
    if not argv or argv[0].startswith("-"):
        description = overview.text(language.chosen(stated_language(argv)))
        top = Parser(usage="%(prog)s COMMAND [options]", description=description)
        top.formatter_class = argparse.RawDescriptionHelpFormatter
        top.add_argument("--version", action="version", version=f"codex-council {__version__}")
        top.parse_args(argv[:1] or ["--help"])
        top.error("the command comes first")
    if argv[0] not in commands:
        raise overview.no_command(argv[0], argv[1:])
    command = commands[argv[0]]
    module = import_module(command["module"])  # No other command's module is imported.
    function = argv[0].replace("-", "_")
    parser = Parser(prog=f"{os.path.basename(sys.argv[0])} {argv[0]}", description=command["summary"])
    add_common(parser)
    getattr(module, f"{function}_flags")(parser)
    handler = getattr(module, f"{function}_" if function == "next" else function)
    args = argparse.Namespace(json=False, handler=handler, parse=lambda line: parse(line, shadow), shadow=shadow)
    if parser.get_default("files") is not None:
        parser.usage = "%(prog)s [FILE ...] [options]"
        return parser.parse_intermixed_args(argv[1:], args)
    return parser.parse_args(argv[1:], args)


def run(argv: Sequence[str], shadow: Callable[[Path], None]) -> int:
    """Prints the reply or the error, and returns the exit code."""
    for stream in (sys.stdout, sys.stderr):
        if hasattr(stream, "reconfigure"):
            stream.reconfigure(encoding="utf-8", errors="replace")
    as_json, failed = "--json" in argv, True
    args = argparse.Namespace(language=stated_language(argv))
    try:
        args = parse(argv, shadow)
        as_json = args.json
        reply: Reply = args.handler(args)
        failed = False
    except SystemExit:  # Argparse has printed the help or the version.
        reply, failed = Reply(None, ""), False
    except KeyboardInterrupt as stop:
        reply = _failure(errors.CouncilError("Interrupted.", str(stop), errors.INTERRUPTED), args)
    except OSError as error:
        reply = _failure(errors.from_os(error), args)
    except errors.CouncilError as error:
        reply = _failure(error, args)
    except Exception as error:
        reply = _failure(errors.unexpected(error), args)
    output = jsondata.dumps(reply.data) if as_json and reply.data is not None else reply.text
    try:
        print(harmless(output.rstrip("\n")), end="\n" if output else "", flush=True)
    except OSError as error:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())  # Or Python would try again as it exits.
        if not (isinstance(error, BrokenPipeError) or failed):  # A reader such as `head` may leave early.
            error.filename = Message("Standard output")
            return _failure(errors.from_os(error), args).exit_code
    return reply.exit_code


def _failure(error: errors.CouncilError, args: argparse.Namespace) -> Reply:
    from council.cli.options import spoken
    from council.material.secrets import mask

    speech = spoken(args)
    cause, hint = (mask(language.translated(speech, text))[0] for text in (error.cause, error.hint))
    line = language.translated(speech, Message("error: {cause} {hint}", cause=cause, hint=hint))
    try:
        print(harmless(line.rstrip()), file=sys.stderr)
    except OSError:  # The exit code is all that can still be told.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stderr.fileno())
    named = {"code": error.code} if error.code else {}
    return Reply({"ok": False, "error": cause, "hint": hint, **named}, "", error.exit_code)
