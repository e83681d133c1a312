"""A few bytes of a file can stand for billions of values, so readers count what they make."""

from dataclasses import dataclass


@dataclass
class ExpansionLimit:
    """What one file may still expand to."""

    remaining: int
    error: type[Exception]
    problem: str

    def spend(self, amount: int) -> None:
        self.remaining -= amount
        if self.remaining < 0:
            raise self.error(self.problem)
