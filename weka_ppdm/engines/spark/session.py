"""Start Spark for a command, or say what it lacks."""

import logging
import os
import re
import shutil
import signal
import subprocess
import sys
import warnings
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, contextmanager, suppress
from importlib.util import find_spec
from pathlib import Path
from typing import TYPE_CHECKING

from weka_ppdm.support.errors import PPDMError, printable

if TYPE_CHECKING:
    from pyspark.sql import SparkSession

# The Spark setting that names the work folder.
WORK_FOLDER = "spark.wekaPpdm.workFolder"
# It is about the newest pandas, which plays no part here.
PANDAS_WARNING = "PySpark does not yet fully support pandas"

_OLDEST_JAVA = 17
# Spark starts Java with this module, which cut-down runtimes such as WEKA's leave out.
_NEEDED_MODULE = "jdk.incubator.vector"
_INSTALL_JAVA = (
    "Install a full Java 17 or 21, such as the package openjdk-17-jre-headless, and point "
    "JAVA_HOME at it."
)
_LOOPBACK = "127.0.0.1"
_SETTINGS = {
    "spark.app.name": "weka-ppdm",
    "spark.ui.enabled": "false",
    "spark.ui.showConsoleProgress": "false",
    "spark.sql.session.timeZone": "UTC",
    "spark.sql.parquet.outputTimestampType": "TIMESTAMP_MICROS",
    # Sorting a folder's rows leaves them in Spark's own temporary files.
    "spark.io.encryption.enabled": "true",
}


def is_local(master: str) -> bool:
    return master.startswith("local")


@contextmanager
def started(master: str, settings: Mapping[str, str]) -> Iterator["SparkSession"]:
    """A session whose Java prints nothing, and which leaves Ctrl-C to the caller."""
    if not all(map(find_spec, ("pyspark", "pyarrow", "pandas"))):
        raise PPDMError('Spark is not installed. In your clone, run: pip install ".[spark]"')
    _check_java()
    warnings.filterwarnings("ignore", PANDAS_WARNING)
    from pyspark import SparkConf, SparkContext
    from pyspark.java_gateway import launch_gateway
    from pyspark.sql import SparkSession

    from weka_ppdm.engines.spark.failures import plain_errors

    settings = {**_SETTINGS, "spark.master": master, **settings}
    if is_local(master):
        os.environ.setdefault("PYSPARK_PYTHON", sys.executable)
        os.environ["SPARK_LOCAL_IP"] = _LOOPBACK
        settings |= {"spark.driver.host": _LOOPBACK, "spark.driver.bindAddress": _LOOPBACK}
    conf = SparkConf(loadDefaults=False).setAll(list(settings.items()))
    with ExitStack() as running:
        # Py4J logs a stack trace on Ctrl-C.
        logging.disable()
        running.callback(logging.disable, logging.NOTSET)
        with plain_errors(f"start on {printable(master)}"):
            silent = dict.fromkeys(("stdout", "stderr"), subprocess.DEVNULL)
            gateway = launch_gateway(conf, silent)  # type: ignore[no-untyped-call]
            running.callback(_end, gateway.proc)
            on_interrupt = signal.getsignal(signal.SIGINT)
            context = SparkContext(conf=conf, gateway=gateway)
            signal.signal(signal.SIGINT, on_interrupt)
            running.enter_context(context)
            session = SparkSession(context)
        yield session


def _end(java: "subprocess.Popen[bytes]") -> None:
    """It removes its temporary files and exits, once its input is closed."""
    with suppress(subprocess.TimeoutExpired):
        java.communicate(timeout=30)


def _check_java() -> None:
    """Look where Spark's own launcher does."""
    home = os.environ.get("JAVA_HOME", "").strip('"')
    java = shutil.which("java", path=Path(home, "bin") if home else None)
    if java is None:
        place = f"in JAVA_HOME, {printable(home)}" if home else "on the PATH"
        raise PPDMError(f"Spark needs Java, and there is none {place}. {_INSTALL_JAVA}")
    # Java 8 does not know this option, and lists nothing.
    modules = subprocess.run([java, "--list-modules"], capture_output=True, text=True).stdout
    version = re.search(r"java\.base@(\d+)", modules)
    if version is None or int(version[1]) < _OLDEST_JAVA:
        problem = f"older than Java {_OLDEST_JAVA}"
    elif _NEEDED_MODULE not in modules:
        problem = "a cut-down Java"
    else:
        return
    raise PPDMError(f"Spark cannot use {printable(java)}, which is {problem}. {_INSTALL_JAVA}")
