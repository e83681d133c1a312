"""A DataFrame as users have them: names, text, categories, gaps, dates and an index."""

import numpy as np
import pandas as pd


def patients(rows=600):
    random = np.random.default_rng(0)
    frame = pd.DataFrame(
        {
            "name": [f"Person {number} Smith" for number in range(rows)],
            "age": random.integers(18, 90, rows),
            "bmi": random.normal(26, 4, rows),
            "town": random.choice(["Ely", "Bath", "York"], rows),
            "grade": pd.Categorical(random.choice(["low", "high"], rows), ["low", "high"]),
            "smoker": random.random(rows) < 0.3,
            "seen": pd.Timestamp("2020-01-01")
            + pd.to_timedelta(random.integers(0, 900, rows), "D"),
        },
        index=random.permutation(rows) + 1000,
    )
    for name in ("bmi", "town", "seen"):
        frame[name] = frame[name].mask(random.random(rows) < 0.05)
    return frame.assign(outcome=np.where(frame.age > 54, "ill", "well"))
