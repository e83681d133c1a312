"""The Python process that serves one JVM's schemes. It keeps no state, and never starts a JVM.

Worker.java starts it on two pipes. Their values are those of wire.py, and bytes are a length and
then the bytes.

    greeting = "weka-ppdm worker\\n" protocol:int description:text
    request  = operation:text method:text count:int (option:text value:text)*
               state:bytes key:bytes first_row:text table
    reply    = 1:int error:text
             | 0:int count:int notice:text* guarantee:text state:bytes key:bytes table

The operation is `header` (no rows yet), `first` (fit and protect), `later` (protect with the state)
or `predict` (a model's answer for each row, which is no release and has no Guarantee).
The reply to `header` has no attributes if they follow from the first rows. A classifier
takes `first` and `predict` alone: see classifying.py.
"""

import os
import queue
import signal
import sys
import threading
import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from importlib.metadata import version
from typing import Any, NoReturn

from weka_ppdm.data.header import Header
from weka_ppdm.data.state import State
from weka_ppdm.data.table import Table
from weka_ppdm.engines.local import LocalSource
from weka_ppdm.jvm import wire
from weka_ppdm.methods.cooperative.classifier import CooperativeID3
from weka_ppdm.methods.differential.base import PrivateMethod
from weka_ppdm.methods.method import Method
from weka_ppdm.methods.registry import method_named
from weka_ppdm.privacy.randomness import Randomness
from weka_ppdm.runner.traits import RowRelation
from weka_ppdm.support.errors import Notice, PPDMError, listed, notify, printable
from weka_ppdm.worker import classifying

PROTOCOL = 3
GREETING = b"weka-ppdm worker\n"


@dataclass(frozen=True)
class Request:
    operation: str
    method: str
    options: dict[str, str]
    state: bytes
    # Stands in for the seed after the first batch, so that a saved model need not hold the seed.
    key: bytes
    first_row: int
    table: Table

    @classmethod
    def read(cls, reader: wire.Reader) -> "Request":
        operation, method = reader.read_text(), reader.read_text()
        options = {reader.read_text(): reader.read_text() for _ in range(reader.read_int())}
        state, key, first_row = reader.read_blob(), reader.read_blob(), reader.read_long()
        return cls(operation, method, options, state, key, first_row, reader.read_table())


@dataclass(frozen=True)
class Reply:
    table: Table
    guarantee: str = ""
    state: bytes = b""
    key: bytes = b""


def serve(requests_descriptor: int, replies_descriptor: int) -> NoReturn:
    # Ctrl-C in a terminal is the JVM's to handle. If it ends, so do we.
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    requests: queue.SimpleQueue[Request] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(requests_descriptor, requests), daemon=True).start()
    replies = os.fdopen(replies_descriptor, "wb")
    writer = wire.Writer(replies)
    replies.write(GREETING)
    writer.write_int(PROTOCOL)
    writer.write_text(f"weka-ppdm {version('weka-ppdm')} on {sys.executable}")
    while True:
        replies.flush()
        _answer(requests.get(), writer)


def _listen(descriptor: int, requests: "queue.SimpleQueue[Request]") -> NoReturn:
    """Always reading, this sees the pipe close when the JVM dies, even during a long request."""
    reader = wire.Reader(os.fdopen(descriptor, "rb"))
    try:
        while True:
            requests.put(Request.read(reader))
    except Exception as error:
        print(f"{type(error).__name__}: {error}", file=sys.stderr, flush=True)
    finally:
        os._exit(0)


def _answer(request: Request, writer: wire.Writer) -> None:
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always", Notice)
        try:
            reply = _carry_out(request)
        except Exception as error:
            cause = "" if isinstance(error, PPDMError) else f"{type(error).__name__} in Python: "
            writer.write_int(1)
            writer.write_text(printable(f"{cause}{error}"))
            return
    notices = [str(one.message) for one in caught if issubclass(one.category, Notice)]
    writer.write_int(0)
    writer.write_int(len(notices))
    for text in [*notices, reply.guarantee]:
        writer.write_text(text)
    writer.write_blob(reply.state)
    writer.write_blob(reply.key)
    writer.write_table(reply.table)


def _carry_out(request: Request) -> Reply:
    table = request.table
    if request.method == CooperativeID3.name:
        return _classify(request)
    if request.operation == "predict":
        return Reply(_predictor(request.state, table.header)(table))
    state = _opened(request.state) if request.operation == "later" else None
    method = method_named(request.method)._from_text(request.options, state)
    method = method._selecting_by_name(table.header, table.header)
    if request.operation == "header":
        method._covered(table.header)
        return Reply(Table.empty(method._announced_header(table.header) or Header("", ())))
    source = LocalSource.of(table, first_row=request.first_row)
    randomness = Randomness(request.key, seeded=True) if request.key else None
    # WEKA pairs a filter's output with its input, so the order stays.
    release = method._protect(source, shuffle=False, state=state, randomness=randomness).whole()
    guarantee = str(release.guarantees[-1])
    if state is not None:
        return Reply(release.table, guarantee)
    _notify_unvouched_labels(method, table.header)
    later = method._randomness(source, release.state)
    # A seed can be guessed from its key, so there is none where later rows draw no noise.
    key = later.key if later.seeded and method.row_relation is not RowRelation.NEW else b""
    return Reply(release.table, guarantee, release.state.to_bytes(), key)


def _classify(request: Request) -> Reply:
    if request.operation == "predict":
        return Reply(classifying.predicted(request.state, request.table))
    model = classifying.built(request.options, request.table)
    return Reply(classifying.shown(model), model.caveat, model._tree.to_bytes())


def _notify_unvouched_labels(method: Method[Any], header: Header) -> None:
    """Our own readers mark labels that came from the rows. WEKA's do not."""
    if not isinstance(method, PrivateMethod):
        return
    nominal = [index for index in method._covered(header) if header.attributes[index].labels]
    given = method._given_labels(header)
    if names := [name for name in header.names_at(nominal) if name not in given]:
        notify(
            f"The labels of {listed(names)} are released as they are. If WEKA read them from the "
            "rows, as it does from a CSV file, they are not private: give public ones with -labels."
        )


@lru_cache(maxsize=4)
def _predictor(stored: bytes, header: Header) -> Callable[[Table], Table]:
    """All that can be done once for a model, since WEKA may ask it about one row at a time."""
    state = _opened(stored)
    method = method_named(state.method)._from_text({}, state)
    method._check_state(state, header)
    model, randomness = method._model_type(**state.arrays), Randomness.create(None)

    def predict(rows: Table) -> Table:
        answers = method._applied(model, LocalSource.of(rows), randomness, later=True)
        return answers.collect("Predicting").table

    return predict


@lru_cache(maxsize=4)
def _opened(state: bytes) -> State:
    """Test rows come one at a time, each with the same state."""
    return State.from_bytes(state, "The model's state")
