"""Build weka_ppdm/jvm/weka-ppdm.jar from filters/src. This needs a JDK's javac.

One javac always gives the same bytes. Others compile differently, so the jar records a digest of
its sources and the compiler's version: --check compares the digest, and with that same compiler
every class too.
"""

import argparse
import hashlib
import importlib.resources
import io
import shutil
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

ROOT = Path(__file__).resolve().parent.parent
SOURCES = ROOT / "filters" / "src"
JAR = ROOT / "weka_ppdm" / "jvm" / "weka-ppdm.jar"
MANIFEST = "META-INF/MANIFEST.MF"
DIGEST = "META-INF/weka-ppdm/sources.sha256"
COMPILER = "META-INF/weka-ppdm/compiler.txt"


def source_files(sources: Path) -> list[str]:
    return sorted(path.relative_to(sources).as_posix() for path in sources.rglob("*.java"))


def digest(sources: Path) -> bytes:
    """A listing in the form that sha256sum reads."""
    return "".join(
        f"{hashlib.sha256((sources / name).read_bytes()).hexdigest()}  {name}\n"
        for name in source_files(sources)
    ).encode()


def compiler() -> bytes | None:
    if not shutil.which("javac"):
        return None
    return subprocess.run(["javac", "-version"], capture_output=True, check=True).stdout.strip()


def compiled(sources: Path) -> dict[str, bytes]:
    weka_jar = importlib.resources.files("weka") / "lib" / "weka.jar"
    options = ["--release", "8", "-encoding", "UTF-8", "-proc:none", "-Xlint:all,-options,-path"]
    with tempfile.TemporaryDirectory() as folder:
        command = ["javac", *options, "-cp", str(weka_jar), "-d", folder, *source_files(sources)]
        if subprocess.run(command, cwd=sources).returncode:
            sys.exit("The Java sources do not compile.")
        return {
            path.relative_to(folder).as_posix(): path.read_bytes()
            for path in Path(folder).rglob("*.class")
        }


def build(sources: Path) -> bytes:
    version = compiler()
    if version is None:
        sys.exit("There is no javac on the PATH. Install a JDK, version 11 or later.")
    entries = {MANIFEST: b"Manifest-Version: 1.0\r\n\r\n", DIGEST: digest(sources)}
    entries |= {COMPILER: version, **dict(sorted(compiled(sources).items()))}
    packed = io.BytesIO()
    # No compression, date or system, any of which could differ between machines.
    with zipfile.ZipFile(packed, "w") as archive:
        for name, content in entries.items():
            entry = zipfile.ZipInfo(name)
            entry.create_system = 0
            archive.writestr(entry, content)
    return packed.getvalue()


def check(sources: Path, jar: Path) -> str:
    stale = f"{jar.name} does not match its sources. Run scripts/build_jar.py."
    if not zipfile.is_zipfile(jar):
        sys.exit(stale)
    with zipfile.ZipFile(jar) as archive:
        recorded, built_by = archive.read(DIGEST), archive.read(COMPILER)
    if recorded != digest(sources):
        sys.exit(stale)
    if built_by != compiler():
        return f"{jar.name} records these sources. Comparing its classes needs {built_by.decode()}."
    if build(sources) != jar.read_bytes():
        sys.exit(stale)
    return f"{jar.name} matches its sources, byte for byte."


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--check", action="store_true", help="fail if the jar is out of date")
    parser.add_argument("--sources", type=Path, default=SOURCES)
    parser.add_argument("--jar", type=Path, default=JAR)
    arguments = parser.parse_args()
    if arguments.check:
        print(check(arguments.sources, arguments.jar))
        return
    # A running JVM has the old jar open, so it is replaced and not written over.
    content = build(arguments.sources)
    draft = arguments.jar.with_suffix(".part")
    draft.write_bytes(content)
    draft.replace(arguments.jar)
    print(f"Built {arguments.jar}")


if __name__ == "__main__":
    main()
