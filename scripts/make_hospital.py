"""Write the second tutorial's exports: random patients and their visits, in May and in June."""

import argparse
from pathlib import Path

import numpy as np
import polars as pl

_AREAS = (10, 41, 101, 203, 506, 803, 904)
# Nobody from there came before June.
_NEW_AREA = 776
_DIAGNOSES = ("asthma", "fracture", "pneumonia", "diabetes", "heart failure")
_WARDS = ("chest", "surgery", "chest", "general", "general")
_FIRST_DAY, _JUNE, _END = (np.datetime64(day) for day in ("2023-06-01", "2025-06-01", "2025-07-01"))
_NEW_SHARE, _LEAVING_SHARE = 0.05, 0.002


def exports(people: int, visits: float, seed: int) -> dict[str, dict[str, pl.DataFrame]]:
    """By month and name. June's also has new patients, new visits, and a few patients less."""
    random = np.random.default_rng(seed)
    count = round(people * (1 + _NEW_SHARE))
    numbers, is_new = random.choice(9 * count, count, replace=False), np.arange(count) >= people
    ages, areas = random.uniform(18, 90, count), random.choice(_AREAS, count)
    areas[is_new & (random.random(count) < 0.06)] = _NEW_AREA
    keys = np.array([f"P{number:07}" for number in numbers])
    patients = pl.DataFrame(
        {
            "patient_id": keys,
            "name": [f"Person {number}" for number in numbers],
            "born": _FIRST_DAY - (365.25 * ages).astype(int),
            "sex": random.choice(["F", "M"], count),
            "post_code": [f"{area:03}{random.integers(100):02}" for area in areas],
        }
    )
    # A few patients are only registered.
    counts = np.where(
        is_new, 1, (1 + random.poisson(visits - 1, count)) * (random.random(count) > 0.03)
    )
    owners = np.repeat(np.arange(count), counts)
    is_first = np.diff(owners, prepend=-1) > 0
    starts = np.where(is_new[owners], _JUNE, _FIRST_DAY)
    ends = np.where(is_first & ~is_new[owners], _JUNE, _END)
    admitted = starts + (random.random(len(owners)) * (ends - starts).astype(int)).astype(int)
    kinds = np.clip(ages[owners] / 22 + random.normal(0, 1.1, len(owners)), 0, 4).astype(int)
    stays = pl.DataFrame(
        {
            "visit_id": [f"V{number:08}" for number in random.permutation(len(owners))],
            "patient_id": keys[owners],
            "admitted": admitted,
            "discharged": admitted + random.poisson(1.5 + kinds),
            "ward": np.array(_WARDS)[kinds],
            "diagnosis": np.array(_DIAGNOSES)[kinds],
        }
    )
    stayed = is_new | (random.random(count) > _LEAVING_SHARE)
    return {
        "may": {"patients": patients.filter(~is_new), "visits": stays.filter(admitted < _JUNE)},
        "june": {"patients": patients.filter(stayed), "visits": stays.filter(stayed[owners])},
    }


def write(folder: Path, people: int = 4_000, visits: float = 3, seed: int = 0) -> None:
    for month, tables in exports(people, visits, seed).items():
        (folder / month).mkdir(parents=True, exist_ok=True)
        for name, table in tables.items():
            table.write_csv(folder / month / f"{name}.csv")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, nargs="?", default=Path())
    parser.add_argument("--people", type=int, default=4_000)
    parser.add_argument("--visits", type=float, default=3, help="for each patient, on average")
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    write(given.folder, given.people, given.visits, given.seed)


if __name__ == "__main__":
    main()
