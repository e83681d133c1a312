"""Folders of Parquet files, which the executors read and write wherever Hadoop reaches."""

import json
import os
import re
import secrets
from collections.abc import Sequence
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any
from urllib.parse import unquote, urlsplit

from pyspark.sql import DataFrame, SparkSession

from weka_ppdm.data.guarantee import Guarantee
from weka_ppdm.data.header import Header
from weka_ppdm.data.origin import Origin
from weka_ppdm.engines.spark.failures import plain_errors
from weka_ppdm.engines.spark.frame import Frame
from weka_ppdm.support.errors import DataError, FileError, UsageError, notify, quoted
from weka_ppdm.support.files import naming_failures, readers_of
from weka_ppdm.support.readers import Readers

FORMAT_VERSION = 1
# Readers of Parquet folders pass over a name that starts with an underscore.
DESCRIPTION = "_weka-ppdm.json"
_HADOOPS_OWN = re.compile(r"_SUCCESS|\..*\.crc")
_LOGS = {"_delta_log": "Delta Lake", ".hoodie": "Hudi"}


@dataclass(frozen=True)
class Dataset:
    session: SparkSession
    # As typed, and as Hadoop takes it.
    name: str
    address: str

    def read(self) -> Frame:
        """Its rows file by file, in the order of their names. Spark would go by their sizes."""
        frame = self._described()
        if (folder := self._local(self._path)) is None:
            return frame
        origin = Origin(readers=readers_of(folder, *folder.rglob("[!._]*")))
        return replace(frame, header=replace(frame.header, origin=origin))

    def _described(self) -> Frame:
        with plain_errors(f"read {self.name}"):
            if not self._files.exists(self._path):
                raise FileError(f"Cannot read {self.name}: it does not exist.")
            frame = Frame.of(self._rows(), self._path.getName().removesuffix(".parquet"))
            if not self._files.exists(stored := self._child(self._path, DESCRIPTION)):
                return frame
            header, guarantees, files = self._parsed(self._text(stored))
            if files == self._listing(self._path):
                return replace(frame, header=header, guarantees=guarantees)
        notify(f"{self.name} was changed elsewhere, so its header and Guarantees are ignored.")
        return frame

    def check_apart(self, others: Sequence["Dataset"]) -> None:
        """Refuse to write here if one of `others` is here, inside or around it."""
        with plain_errors(f"write {self.name}"):
            own, *places = (f"{one._path.toString().rstrip('/')}/" for one in (self, *others))
        if any(own.startswith(place) or place.startswith(own) for place in places):
            raise UsageError(
                f"{self.name} overlaps what this command reads or writes. Choose another."
            )

    def check_writable(self, *, force: bool) -> None:
        with plain_errors(f"write {self.name}"):
            # A ledger's charge is never refunded, so a place that takes no files must show now.
            if not self._files.exists(self._path.getParent()):
                raise FileError(f"Cannot write {self.name}: the folder above it does not exist.")
            self._files.mkdirs(probe := self._draft())
            self._files.delete(probe, True)
            if not self._files.exists(self._path):
                return
            if not force:
                raise FileError(f"{self.name} exists. Replace it with --force.")
            if foreign := self._foreign_files():
                raise FileError(
                    f"{quoted(min(foreign))} in {self.name} was not written by weka-ppdm, so even "
                    "--force does not remove it. Choose another name."
                )

    def write(
        self, rows: DataFrame, header: Header, guarantees: Sequence[Guarantee], *, force: bool
    ) -> None:
        """Beside its place, and then under its name: whole or not at all."""
        draft = self._draft()
        with plain_errors(f"write {self.name}"):
            try:
                self._files.mkdirs(draft)
                if self._files.exists(self._path):
                    # Replacing a folder must not open it to more readers than it had.
                    status = self._files.getFileStatus(self._path)
                    self._files.setPermission(draft, status.getPermission())
                self._restrict(draft, header.origin.readers)
                rows.write.parquet(draft.toString(), mode="append")
                description = {
                    "version": FORMAT_VERSION,
                    "header": header.to_dict(),
                    "guarantees": [guarantee.to_dict() for guarantee in guarantees],
                    "files": self._listing(draft),
                }
                stream = self._files.create(self._child(draft, DESCRIPTION))
                stream.write(json.dumps(description, indent=2).encode())
                stream.close()
                self._restrict(draft, header.origin.readers)
                self.check_writable(force=force)
                self._replace_by(draft)
            except BaseException:
                self.session.sparkContext.cancelAllJobs()
                self._files.delete(draft, True)
                raise

    def _restrict(self, draft: Any, readers: Readers) -> None:
        if readers.everyone or (folder := self._local(draft)) is None:
            return
        with naming_failures("write", self.name):
            for path in [folder, *folder.iterdir()]:
                mode = path.stat().st_mode & 0o777
                path.chmod(readers.at_first(mode))
                readers.admit(path, mode)

    def _local(self, path: Any) -> Path | None:
        uri = path.toUri()
        return Path(uri.getPath()) if uri.getScheme() == "file" and os.name == "posix" else None

    def _rows(self) -> DataFrame:
        literal = re.sub(r"[\\*?\[\]{}]", r"\\\g<0>", self.address)
        _check_unversioned(self.name, self._path, self._files)
        listing = self.session.read.load(literal, "binaryFile", recursiveFileLookup=True)
        _check_none_skipped(self.name, self._path, listing)
        # Spark would read zip=01234 as 1234, unless one row elsewhere had a letter in its zip.
        self.session.conf.set("spark.sql.sources.partitionColumnTypeInference.enabled", False)
        # A cluster's own settings may have Spark skip the files that it cannot read.
        strict = self.session.read.options(ignoreCorruptFiles=False, ignoreMissingFiles=False)
        rows = strict.parquet(literal, mergeSchema=True)
        place = rows.metadataColumn("_metadata")
        return rows.orderBy(place["file_path"], place["row_index"])

    def _foreign_files(self) -> set[str]:
        names = {one.getPath().getName() for one in self._files.listStatus(self._path)}
        if DESCRIPTION not in names:
            return names
        *_, files = self._parsed(self._text(self._child(self._path, DESCRIPTION)))
        return {name for name in names - {DESCRIPTION, *files} if not _HADOOPS_OWN.fullmatch(name)}

    def _replace_by(self, draft: Any) -> None:
        """What is here is removed only once the draft has its name."""
        files, path, old = self._files, self._path, self._draft()
        try:
            if (files.exists(path) and not files.rename(path, old)) or not files.rename(
                draft, path
            ):
                raise FileError(f"Cannot write {self.name}: the file system refused the name.")
        finally:
            if files.exists(path):
                files.delete(old, True)
            elif files.exists(old):
                files.rename(old, path)

    def _draft(self) -> Any:
        return self._child(self._path.getParent(), f".weka-ppdm.{secrets.token_hex(6)}.part")

    def _parsed(self, text: str) -> tuple[Header, tuple[Guarantee, ...], Any]:
        try:
            stored = json.loads(text)
            if stored["version"] <= FORMAT_VERSION:
                guarantees = tuple(map(Guarantee.from_dict, stored["guarantees"]))
                return Header.from_dict(stored["header"]), guarantees, stored["files"]
        except (ValueError, LookupError, TypeError) as error:
            raise DataError(f"{self.name}: its {DESCRIPTION} is damaged. Remove that.") from error
        raise DataError(f"{self.name} comes from a newer weka-ppdm. Upgrade to read it.")

    def _listing(self, folder: Any) -> dict[str, int]:
        sizes = {one.getPath().getName(): one.getLen() for one in self._files.listStatus(folder)}
        return {name: size for name, size in sizes.items() if not name.startswith(("_", "."))}

    def _text(self, path: Any) -> str:
        stream = self._files.open(path)
        try:
            return bytes(stream.readAllBytes()).decode(errors="replace")
        finally:
            stream.close()

    def _child(self, folder: Any, name: str) -> Any:
        return self._hadoop.Path(folder, name)

    @property
    def _path(self) -> Any:
        return self._files.makeQualified(self._hadoop.Path(self.address))

    @property
    def _files(self) -> Any:
        settings = self.session._jsparkSession.sessionState().newHadoopConf()
        return self._hadoop.Path(self.address).getFileSystem(settings)

    @property
    def _hadoop(self) -> Any:
        java: Any = self.session._jvm
        return java.org.apache.hadoop.fs


def _check_none_skipped(name: str, folder: Any, listing: DataFrame) -> None:
    """Spark skips in silence. `listing` is all that lies under the folder, as binary files."""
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


def _check_unversioned(name: str, folder: Any, files: Any) -> None:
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
