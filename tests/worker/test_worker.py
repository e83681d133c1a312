"""The worker's life and death."""

import subprocess
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

import weka_ppdm as ppdm
from tests.jvm.scripts import python_command
from tests.support import ROOT, assert_same_table
from tests.weka.filters import first_batch, in_python, java_scheme, next_batch, numbers, sample
from tests.worker.process import handle, in_mid_call, is_running, slow_filter, wait_until, worker_id
from weka_ppdm.jvm import runtime

METHOD = ppdm.AdditiveNoise


@pytest.mark.slow
def test_a_worker_killed_in_mid_batch_releases_nothing_and_is_replaced():
    scheme, victim = slow_filter(), worker_id()
    with ThreadPoolExecutor(1) as pool:
        batch = pool.submit(scheme.batchFinished)
        wait_until(in_mid_call)
        handle(victim).destroyForcibly()
        with pytest.raises(
            runtime.java_class("weka.core.WekaException"), match="No row was released"
        ):
            batch.result()
    assert scheme.output() is None
    assert not scheme.batchFinished(), "the raw rows still wait in the filter"
    expected = in_python(sample(METHOD), numbers()).table
    assert_same_table(first_batch(java_scheme(METHOD), numbers()), expected)
    assert worker_id() != victim


def test_a_fit_outlives_the_worker_that_made_it():
    scheme = java_scheme(METHOD)
    first_batch(scheme, numbers())
    victim = handle(worker_id())
    victim.destroyForcibly()
    wait_until(lambda: not victim.isAlive())
    state = in_python(sample(METHOD), numbers()).state
    expected = in_python(sample(METHOD), numbers(5), state).table
    assert_same_table(next_batch(scheme, numbers(5)), expected)


def test_a_refusal_releases_nothing_and_keeps_the_worker():
    scheme, worker = java_scheme(ppdm.RDPerturbation, clusters=50), worker_id()
    with pytest.raises(runtime.java_class("weka.core.WekaException")) as caught:
        first_batch(scheme, numbers(5))
    assert "50" in caught.value.getMessage() and not len(caught.value.getStackTrace())
    assert scheme.output() is None and worker_id() == worker


HOST = """
    import sys, threading, time
    from tests.worker.process import in_mid_call
    from tests.worker.process import slow_filter
    from tests.worker.process import wait_until
    from tests.worker.process import worker_id

    scheme, worker = slow_filter(), worker_id()
    if {busy}:
        threading.Thread(target=scheme.batchFinished, daemon=True).start()
        wait_until(in_mid_call)
        time.sleep(1)
        assert in_mid_call()
    print(worker, flush=True)
    sys.stdin.read()
"""


@pytest.mark.slow
@pytest.mark.parametrize("busy", [False, True], ids=["ends when idle", "killed in a long call"])
def test_no_worker_outlives_its_jvm(busy):
    command, pipe = python_command(HOST.format(busy=busy)), subprocess.PIPE
    with subprocess.Popen(command, cwd=ROOT, stdin=pipe, stdout=pipe) as host:
        worker = int(host.stdout.readline())
        assert is_running(worker)
        if busy:
            host.kill()
    try:
        wait_until(lambda: not is_running(worker), seconds=10)
    finally:
        if is_running(worker):
            handle(worker).destroyForcibly()


@pytest.mark.slow
def test_an_interrupted_call_returns_and_the_next_one_works():
    scheme, victim = slow_filter(), handle(worker_id())
    threads = runtime.java_class("java.util.concurrent.Executors").newSingleThreadExecutor()
    threads.submit(runtime.java_class("java.util.concurrent.Callable") @ scheme.batchFinished)
    wait_until(in_mid_call)
    threads.shutdownNow()
    wait_until(lambda: not victim.isAlive())
    assert len(first_batch(java_scheme(METHOD), numbers())) == 90


def test_multifilter_cannot_lose_a_later_row_in_silence():
    chain = runtime.java_class("weka.filters.MultiFilter")()
    chain.setFilters([java_scheme(METHOD)])
    first_batch(chain, numbers())
    later = numbers(4).with_columns({0: np.array([1, np.inf, 2, 3])})
    with pytest.raises(runtime.java_class("weka.core.WekaException"), match="has inf"):
        next_batch(chain, later)
    assert len(first_batch(chain, numbers())) == 90
