"""`weka-ppdm weka`."""

from pathlib import Path
from typing import Annotated

import typer

from weka_ppdm.cli import console, flags
from weka_ppdm.cli.help import App
from weka_ppdm.jvm import launch, package, weka_run
from weka_ppdm.jvm.status import links
from weka_ppdm.support.errors import printable
from weka_ppdm.support.files import whole_file

app = App("Use the methods inside WEKA. WEKA_HOME names WEKA's folder.")


@app.command()
def install(
    zip_path: Annotated[
        Path | None,
        typer.Option(
            "--zip",
            metavar="FILE",
            help="Do not unpack the package: write its ZIP, for WEKA's package manager.",
        ),
    ] = None,
    force: flags.Force = False,
) -> None:
    """Add the package to your own WEKA, and record which Python it runs."""
    if zip_path:
        with whole_file(zip_path, force=force) as stream:
            stream.write(package.archive())
            package.record_python()
        console.say(f"Wrote {zip_path}, and recorded this Python in {package.python_record()}.")
    else:
        package.install()
        console.say(f"Installed in {package.folder()}. Start WEKA again to see the methods.")


@app.command()
def uninstall() -> None:
    """Remove the package and its record of Python."""
    outcome = "Removed the package from" if package.uninstall() else "There is no package in"
    console.say(f"{outcome} {package.weka_home()}.")


@app.command()
def status() -> None:
    """Check Java, WEKA, the package and its Python, and run a filter."""
    for name, found in links():
        print(printable(f"{name:<9}{found}"))


@app.command()
def explorer(
    file: Annotated[Path | None, typer.Argument(metavar="FILE", help="A file to open.")] = None,
) -> None:
    """Open WEKA's Explorer with the methods ready. It needs no other WEKA or Java."""
    launch.explorer(file)


@app.command()
def experimenter() -> None:
    """Open WEKA's Experimenter with the methods ready. It needs no other WEKA or Java."""
    launch.experimenter()


@app.command()
def knowledgeflow(
    flow: Annotated[
        Path | None, typer.Argument(metavar="FLOW", help="A flow to open, in place of a sample.")
    ] = None,
) -> None:
    """Open WEKA's KnowledgeFlow with the methods ready. It needs no other WEKA or Java."""
    launch.knowledgeflow(flow)


@app.command(context_settings={"allow_interspersed_args": False})
def run(
    scheme: Annotated[
        str, typer.Argument(metavar="CLASS", help="A WEKA class, such as .GuardedRD or .J48.")
    ],
    arguments: Annotated[
        list[str] | None,
        typer.Argument(metavar="ARGS", help="Its options, as for weka.Run. -h lists them."),
    ] = None,
) -> None:
    """Run a WEKA scheme as weka.Run does, with the methods ready."""
    weka_run.run(scheme, arguments or [])
