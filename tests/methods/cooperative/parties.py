"""Real parties on 127.0.0.1, for the tests of the links and the commands."""

import socket
import subprocess
from contextlib import ExitStack, suppress

import numpy as np

from tests.support import COMMAND

NAMES = ("east", "north", "south")
HEADER = """@relation patients
@attribute age numeric
@attribute smoker {no,yes}
@attribute ward {1,2,3}
@attribute outcome {home,readmitted}
@data
"""


def patients(count, seed):
    """A CSV in which the old smokers and all of ward 3 are readmitted."""
    random, lines = np.random.default_rng(seed), ["id,ward,age,smoker,outcome"]
    for number in range(count):
        ward, age, smokes = random.integers(1, 4), random.integers(18, 99), random.random() < 0.5
        outcome = "readmitted" if ward == 3 or (smokes and age >= 65) else "home"
        lines.append(f"{number:05},{ward},{age},{'yes' if smokes else 'no'},{outcome}")
    return "\n".join(lines) + "\n"


def free_ports(count):
    """Below those that the system hands out, or another process could get one before its party."""
    ports = []
    for port in np.random.default_rng().permutation(range(20_000, 32_000)).tolist():
        with suppress(OSError), socket.create_server(("127.0.0.1", port)):
            ports.append(port)
        if len(ports) == count:
            break
    return ports


class Processes(ExitStack):
    """None outlives the block."""

    def start(self, *arguments, **options):
        command = [*COMMAND, *map(str, arguments)]
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "encoding": "utf-8"}
        process = self.enter_context(subprocess.Popen(command, **pipes, **options))
        self.callback(process.kill)
        return process


def ended(process):
    output, errors = process.communicate(timeout=60)
    return subprocess.CompletedProcess(process.args, process.returncode, output, errors)
