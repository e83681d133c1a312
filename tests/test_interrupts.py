import subprocess
import sys

from tests.support import ROOT

# Stands for polars, which answers an interrupt inside a call from Rust in this way.
PANICKING = """
import os, signal, sys
from weka_ppdm.support.interrupts import interruptible
try:
    with interruptible():
        try:
            signal.raise_signal(signal.SIGTERM)
        except KeyboardInterrupt:
            os.write(2, b"thread panicked")
            raise BaseException("PanicException")
except KeyboardInterrupt:
    print("Interrupted", file=sys.stderr)
"""


def test_an_interrupt_stays_one_whatever_a_library_makes_of_it():
    command = [sys.executable, "-c", PANICKING]
    done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (0, "Interrupted\n")
