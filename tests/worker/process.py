"""A view of this JVM's worker, which the product keeps to itself."""

import time

import numpy as np

import weka_ppdm as ppdm
from weka_ppdm.jvm import runtime
from weka_ppdm.weka import as_filter, to_instances


def _private(owner, name):
    field = runtime.java_class("weka.ppdm.Worker").class_.getDeclaredField(name)
    field.setAccessible(True)
    return field.get(owner)


def worker_id():
    runtime.java_class("weka.ppdm.Worker").describe()
    return int(_private(_private(None, "current"), "process").pid())


def in_mid_call():
    return _private(None, "current") is None


def handle(process_id):
    return runtime.java_class("java.lang.ProcessHandle").of(process_id).orElse(None)


def is_running(process_id):
    """A process that has ended, but is not yet reaped, has no command."""
    process = handle(process_id)
    return process is not None and process.info().command().isPresent()


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def slow_filter():
    """It holds a first batch whose fit takes minutes."""
    rows = to_instances(ppdm.Table.from_numpy(np.random.default_rng(0).random((200_000, 30))))
    scheme = as_filter(ppdm.RDPerturbation(clusters=1000)).jobject
    scheme.setInputFormat(rows.jobject)
    scheme.input(rows.jobject)
    return scheme
