"""Guarantees of version 1, whose privacy model was only a sentence."""

from typing import Any

from weka_ppdm.data import models


def upgraded(stored: dict[str, Any]) -> dict[str, Any]:
    """The same Guarantee in version 2. Damage may raise a LookupError, TypeError or ValueError."""
    sentence, method, protected = stored["model"], stored["method"], stored["protected"]
    if not (isinstance(sentence, str) and isinstance(stored["parameters"], dict)):
        raise TypeError(stored)
    model = _claimed(method, stored["parameters"], protected)
    if sentence == "none":
        model = models.Withdrawn(was=model)
    elif sentence.startswith("before "):
        model = models.Withdrawn(reason=sentence.partition(": ")[0], was=model)
    elif sentence != str(model):
        raise ValueError(sentence)
    # Later rows, for which these methods cover nothing, are the input's own.
    new_rows = isinstance(model, models.DifferentialPrivacy) and not model.local
    suppressed = method == "cloak" and sentence != "none"
    return stored | {"privacy_model": model, "paired": not new_rows, "suppressed": suppressed}


def _claimed(method: str, given: dict[str, Any], protected: list[str]) -> models.PrivacyModel:
    match method:
        case "microaggregate" | "mondrian" | "elm-anonymity":
            sensitive = [given["sensitive"]] if given.get("sensitive") else []
            limits = {"k": given["k"], "l": given.get("l"), "t": given.get("t")}
            return models.KAnonymity(quasi=tuple(protected), sensitive=tuple(sensitive), **limits)
        case "cloak":
            user, *shown = protected
            return models.TrajectoryAnonymity(k=given["k"], user=user, shown=tuple(shown))
        case "geo-noise":
            length: Any = "metre" if given["coordinates"] == "degrees" else "map unit"
            return models.GeoIndistinguishability(epsilon=given["epsilon"], length=length)
        case "local-dp":
            relation = models.Neighbours.REPLACE_ONE
            return models.DifferentialPrivacy(
                epsilon=given["epsilon"], neighbours=relation, local=True
            )
        case "plan":
            return models.Coarsened()
    if "epsilon" in given:
        return models.DifferentialPrivacy(epsilon=given["epsilon"])
    return models.Heuristic()
