"""What a target is, and what counts as a finding."""

import warnings
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path

from weka_ppdm.support.errors import PPDMError


@dataclass(frozen=True)
class Target:
    """Both functions work in the current folder, which must be a scratch one."""

    # Parses its input, and uses the result as the product would.
    run: Callable[[bytes], object]
    seeds: Callable[[], Sequence[bytes]]

    def accepts(self, content: bytes) -> bool:
        """False for a refusal in one line. Whatever it raises is a finding."""
        with warnings.catch_warnings(action="ignore"):
            warnings.simplefilter("error", RuntimeWarning)
            try:
                self.run(content)
            except PPDMError as error:
                assert len(str(error).splitlines()) == 1, "a refusal is one line"
                return False
        return True


def of_text(run: Callable[[str], object], *seeds: str) -> Target:
    """Bytes that are not UTF-8 arrive as they do from a command line."""
    return Target(
        lambda content: run(content.decode(errors="surrogateescape")),
        lambda: [seed.encode() for seed in seeds],
    )


@contextmanager
def no_refusal() -> Iterator[None]:
    try:
        yield
    except PPDMError as error:
        raise AssertionError("refused what must be accepted") from error


def saved(name: str, content: bytes) -> Path:
    path = Path(name)
    # Some file systems flush a file that is truncated and written again.
    path.unlink(missing_ok=True)
    path.write_bytes(content)
    return path
