"""Write the tutorial's export: random rows, saved as a spreadsheet in much of Europe saves them."""

import argparse
from datetime import date, timedelta
from pathlib import Path

import numpy as np

NAMES = (
    "Patient No;Name;E-mail;Policy number;Date of birth;Sex;Post code;BMI;Glucose;Notes;Diagnosis"
)
_AREAS = ("010", "041", "101", "203", "506", "803")
_NOTES = ("", "", "", "Call back on Monday", "Moved house; ask for the new address")


def export(rows: int, seed: int) -> str:
    random = np.random.default_rng(seed)
    lines = ["Clinic export (random rows, no real people)", "", NAMES]
    for number in random.choice(90_000, rows, replace=False) + 10_000:
        age = random.uniform(18, 90)
        born = date(2025, 1, 1) - timedelta(days=int(365.25 * age))
        bmi = random.normal(26, 4)
        glucose = random.normal(4 + 0.06 * bmi, 0.9)
        diagnosis = "healthy"
        if glucose + random.normal(0, 0.3) > 6.3:
            diagnosis = "diabetes"
        elif age + bmi + random.normal(0, 6) > 92:
            diagnosis = "hypertension"
        cells = [
            *(
                number,
                f"Person {number}",
                f"p{number}@example.org",
                f"PX-{number * 7919 % 10**7:07}",
            ),
            *(f"{born:%d.%m.%Y}", random.choice(["F", "M"])),
            f"{random.choice(_AREAS)}{random.integers(100):02}",
            "n/a" if random.random() < 0.03 else f"{bmi:.1f}".replace(".", ","),
            *(f"{glucose:.1f}".replace(".", ","), f'"{random.choice(_NOTES)}"', diagnosis),
        ]
        lines.append(";".join(map(str, cells)))
    return "\n".join(lines) + "\n"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("file", type=Path)
    parser.add_argument("--rows", type=int, default=600)
    parser.add_argument("--seed", type=int, default=0)
    given = parser.parse_args()
    given.file.write_text(export(given.rows, given.seed), encoding="utf-8-sig")


if __name__ == "__main__":
    main()
