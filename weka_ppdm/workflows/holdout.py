"""What an evaluation's held-out rows do not show of people."""

from typing import Any

from weka_ppdm.runner.scheme import Scheme
from weka_ppdm.support.errors import notify


def notify_held_out(scheme: Scheme[Any]) -> None:
    if scheme.named_person is not None:
        notify(
            "The evaluation holds out rows, and not people. A test row's person may have other "
            "rows in the training, so accuracies can be too high, and membership risk too low."
        )
