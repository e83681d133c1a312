"""Folders that Spark would read in silence as a table other than the one they hold."""

from typing import Any
from urllib.parse import unquote, urlsplit

from pyspark.sql import DataFrame

from weka_ppdm.support.errors import DataError, quoted

_LOGS = {"_delta_log": "Delta Lake", ".hoodie": "Hudi"}


def check_none_skipped(name: str, folder: Any, listing: DataFrame) -> None:
    """`listing` is all that lies under the folder, as Spark's binary files."""
    paths = [urlsplit(address).path for address in listing.inputFiles()]
    start = 1 + folder.depth()
    ways = {tuple(path.split("/")[start:-1]) for path in paths}
    if len(set(map(len, ways))) > 1 or any("=" not in step for way in ways for step in way):
        raise DataError(
            f"Spark would leave out some files of {name}. Put all of them in that "
            "folder itself, or all equally deep in folders with names such as year=2024."
        )
    # A file of no bytes has no row in the listing. Hive leaves some on purpose, with no suffix.
    filled = {urlsplit(row[0]).path for row in listing.select("_metadata.file_path").collect()}
    if empty := [path for path in paths if path.endswith(".parquet") and path not in filled]:
        file = unquote(min(empty).split("/", start)[-1])
        raise DataError(f"{quoted(file)} in {name} has no bytes. Copy it again, or remove it.")


def check_unversioned(name: str, folder: Any, files: Any) -> None:
    """A table with a history keeps its old files, so one person's rows would count as several."""
    while "=" in folder.getName():
        folder = folder.getParent()
    if kind := _versioned_kind(folder, files):
        raise DataError(
            f"{name} holds files of a table in {kind}, with rows that were since changed or "
            "deleted. Export the table as plain Parquet, or protect its DataFrame in Python."
        )


def _versioned_kind(folder: Any, files: Any) -> str | None:
    for log, kind in _LOGS.items():
        if files.exists(folder.suffix(f"/{log}")):
            return kind
    table = folder.getParent() if folder.getName() == "data" else folder
    described = files.listStatus(log) if files.exists(log := table.suffix("/metadata")) else ()
    if any(one.getPath().getName().endswith(".metadata.json") for one in described):
        return "Iceberg"
    return None
