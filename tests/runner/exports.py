"""Small exports of made-up people."""

import numpy as np
import pandas as pd

ROWS = 200
_SYLLABLES = ["ka", "lo", "mi", "ru", "te", "vo", "zan", "bel"]


def some(*values, seed=0):
    return [values[place] for place in np.random.default_rng(seed).integers(len(values), size=ROWS)]


def names(count=ROWS, seed=0):
    parts = np.random.default_rng(seed).choice(_SYLLABLES, (count, 2, 3))
    return [" ".join("".join(word).title() for word in name) for name in parts]


def common_names(count=ROWS):
    given = ["Anna", "John", "Maria", "David", "Priya", "Omar", "Sofia", "Kenji", "Nora", "Pablo"]
    return [f"{given[at % 10]} {name.split()[1]}" for at, name in enumerate(names(count))]


def export(**columns):
    random = np.random.default_rng(1)
    usual = {"age": random.integers(18, 90, ROWS), "pay": 100 * random.integers(200, 900, ROWS)}
    return pd.DataFrame(columns | {x: usual[x] for x in usual if x not in columns}).assign(
        grade=some("a", "b", seed=2)
    )


def saved(frame, folder, form="csv"):
    """As CSV, or as WEKA saves what its CSVLoader read: all text nominal, as the rows show it."""
    if form == "csv":
        frame.to_csv(path := folder / "export.csv", index=False)
        return path
    lines = ["@relation export"]
    texts = frame.map(lambda value: repr(value) if isinstance(value, str) else str(value))
    for name in frame:
        labels = ",".join(dict.fromkeys(texts[name]))
        numeric = pd.api.types.is_numeric_dtype(frame[name])
        lines.append(f"@attribute {name!r} {'numeric' if numeric else f'{{{labels}}}'}")
    lines += ["@data", *map(",".join, texts.to_numpy())]
    (path := folder / "export.arff").write_text("\n".join(lines) + "\n")
    return path
