"""Open a saved model, whichever learner made it."""

from dataclasses import replace
from typing import Any

from weka_ppdm.data.origin import Origin
from weka_ppdm.data.state import State
from weka_ppdm.data.table import Table
from weka_ppdm.methods.cooperative.classifier import CooperativeID3
from weka_ppdm.methods.learner import Learner, Model
from weka_ppdm.methods.registry import LEARNERS, METHODS
from weka_ppdm.support.errors import DataError, PPDMError, UsageError, quoted
from weka_ppdm.support.files import PathLike, read_bytes, readers_of
from weka_ppdm.workflows.reading import naming


def load_model(path: PathLike) -> Model:
    """The model that `learn`, a model's `save` or the `tree` commands wrote."""
    model = _opened(read_bytes(path), str(path))
    return replace(model, header=replace(model.header, origin=Origin(readers=readers_of(path))))


def _opened(content: bytes, name: str) -> Model:
    # A tree is JSON, and any other model is a ZIP.
    if content.lstrip().startswith(b"{"):
        with naming(name):
            tree = CooperativeID3.opened(content, name)
            tree.fitted.tree  # noqa: B018 (damage must show now, under the file's name)
            return tree
    state = State.from_bytes(content, name)
    with naming(name):
        for learner in LEARNERS:
            if learner.name == state.method:
                return _tried(learner, state)
        if any(method.name == state.method for method in METHODS):
            raise UsageError(f"It is a state of {state.method}, and no model. See protect --state.")
        raise DataError(f"There is no learner {quoted(state.method)}. Upgrade weka-ppdm.")


def _tried(learner: type[Learner[Any]], state: State) -> Model:
    """A header that was edited may not fit the arrays, which shows only when they are used."""
    try:
        model = learner.model_of(state)
        str(model)
        model.learner.chances(model.fitted, model.aligned(Table.empty(model.header)))
    except PPDMError:
        raise
    except (AssertionError, LookupError, TypeError, ValueError) as error:
        raise DataError("The model is damaged. Learn it again.") from error
    return model
