"""The Python process that serves one JVM's schemes. Only the Privacy tab has it start a JVM.

Worker.java starts it on two pipes. Their values are those of wire.py, and bytes are a length and
then the bytes.

    greeting = "weka-ppdm worker\\n" protocol:int description:text
    request  = operation:text method:text count:int (option:text value:text)*
               state:bytes key:bytes first_row:text table
    reply    = (2:int doing:text)*
               ( 1:int error:text
               | 0:int count:int notice:text* guarantee:text state:bytes key:bytes table
                 count:int (name:text value:bytes)* )

A state of "=" is the last request's, since test rows may come one at a time. answers.py and
privacy_tab.py have the operations.
"""

import os
import queue
import re
import signal
import sys
import threading
import warnings
from contextlib import AbstractContextManager, nullcontext
from importlib.metadata import version
from typing import NoReturn

from weka_ppdm.data.options import options_of
from weka_ppdm.jvm import wire
from weka_ppdm.methods.registry import SCHEMES
from weka_ppdm.support import progress
from weka_ppdm.support.errors import Notice, PPDMError, printable
from weka_ppdm.worker.answers import answer
from weka_ppdm.worker.messages import Reply, Request

PROTOCOL = 4
GREETING = b"weka-ppdm worker\n"


def read_request(reader: wire.Reader, last_state: bytes = b"") -> Request:
    operation, scheme = reader.read_text(), reader.read_text()
    options = {reader.read_text(): reader.read_text() for _ in range(reader.read_int())}
    state, key, first_row = reader.read_blob(), reader.read_blob(), reader.read_long()
    state = last_state if state == b"=" else state
    return Request(operation, scheme, options, state, key, first_row, reader.read_table())


def serve(requests_descriptor: int, replies_descriptor: int) -> NoReturn:
    # Ctrl-C in a terminal is the JVM's to handle. If it ends, so do we.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    # Java reads our last words as UTF-8, whatever the system's code page.
    sys.stderr = os.fdopen(2, "w", 1, "utf-8", "backslashreplace", closefd=False)
    requests: queue.SimpleQueue[Request] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests_descriptor, requests), daemon=True).start()
    replies = os.fdopen(replies_descriptor, "wb")
    writer = wire.Writer(replies)
    replies.write(GREETING)
    writer.write_int(PROTOCOL)
    writer.write_text(f"weka-ppdm {version('weka-ppdm')} on {sys.executable}")
    while True:
        replies.flush()
        _reply_to(requests.get(), writer)


def _listen(descriptor: int, requests: "queue.SimpleQueue[Request]") -> NoReturn:
    """Always reading, this sees the pipe close when the JVM dies, even during a long request."""
    reader = wire.Reader(os.fdopen(descriptor, "rb"))
    state = b""
    try:
        while True:
            requests.put(request := read_request(reader, state))
            state = request.state
    except Exception as error:
        print(f"{type(error).__name__}: {error}", file=sys.stderr, flush=True)
    finally:
        os._exit(0)


def _reply_to(request: Request, writer: wire.Writer) -> None:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", Notice)
        try:
            reply = _answered(request, writer)
        except Exception as error:
            cause = "" if isinstance(error, PPDMError) else f"{type(error).__name__} in Python: "
            writer.write_int(1)
            writer.write_text(_as_in_weka(printable(f"{cause}{error}"), request))
            return
    notices = [
        _as_in_weka(str(one.message), request) for one in caught if issubclass(one.category, Notice)
    ]
    writer.write_int(0)
    writer.write_int(len(notices))
    for text in [*notices, reply.guarantee]:
        writer.write_text(text)
    writer.write_blob(reply.state)
    writer.write_blob(reply.key)
    writer.write_table(reply.table)
    writer.write_int(len(reply.fields))
    for name, value in reply.fields.items():
        writer.write_text(name)
        writer.write_blob(value.encode(errors="replace"))


def _answered(request: Request, writer: wire.Writer) -> Reply:
    if request.operation not in ("survey", "study", "save"):
        return answer(request)
    from weka_ppdm.worker.privacy_tab import answer_tab

    def told(doing: str, total: float | None) -> AbstractContextManager[progress.Advance]:
        writer.write_int(2)
        writer.write_text(doing)
        writer.flush()
        return nullcontext(lambda _amount: None)

    with progress.reported_to(told):
        return answer_tab(request)


def _as_in_weka(message: str, request: Request) -> str:
    """There an option has one dash."""
    schemes = (one for one in SCHEMES if one.name == request.scheme)
    flags = {option.flag for one in schemes for option in options_of(one).values()}
    return re.sub(r"(?<!\S)--([a-z-]+)", lambda x: x[0][1:] if x[1] in flags else x[0], message)
