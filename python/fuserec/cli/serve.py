"""`fuserec serve`"""

import argparse
import os
from importlib.util import find_spec
from typing import Any

from fuserec.cli.messages import say
from fuserec.cli.parsing import add_command

ABOUT = """\
Answer requests for lists, similar items and predictions over HTTP.

It takes up a replaced MODEL file, and keeps the old model if the new file is bad. It writes nothing.
If FUSEREC_TOKEN is set, every request must carry it as a bearer token. Only a loopback host may go without.
"""
EXAMPLES = """
fuserec serve model.fuserec
fuserec serve model.fuserec --port 9000
"""


def register(subparsers: Any) -> None:
    parser = add_command(subparsers, "serve", run, ABOUT, EXAMPLES)
    parser.add_argument("model", metavar="MODEL", help="a file that `fuserec fit` wrote")
    parser.add_argument("--host", default="127.0.0.1", help="the address to listen on (default: %(default)s)")
    parser.add_argument("--port", type=_port, default=8000, help="0 picks a free one (default: %(default)s)")


def _port(text: str) -> int:
    if not text.isdecimal() or int(text) > 65535:
        raise argparse.ArgumentTypeError(f"expected a number from 0 to 65535, not {text!r}")
    return int(text)


def run(args: argparse.Namespace) -> None:
    if not (find_spec("fastapi") and find_spec("uvicorn")):
        raise ValueError("serving needs FastAPI and uvicorn: install fuserec with its extra, fuserec[serve]")

    from fuserec.server.running import serve

    serve(args.model, args.host, args.port, os.environ.get("FUSEREC_TOKEN", "").strip() or None, say)
