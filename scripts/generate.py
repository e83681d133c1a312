"""Write what follows from the declarations. Run build_jar.py after it."""

from pathlib import Path

from scripts import reference
from scripts.java_classes import java_source
from weka_ppdm.methods.registry import SCHEMES

ROOT = Path(__file__).resolve().parent.parent


def generated() -> dict[Path, str]:
    files = {ROOT / "docs" / name: text for name, text in reference.pages().items()}
    for method in SCHEMES:
        path = ROOT / "filters" / "src" / f"{method.java_name().replace('.', '/')}.java"
        files[path] = java_source(method)
    return files


if __name__ == "__main__":
    for path, text in generated().items():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text(text, encoding="utf-8", newline="\n")
