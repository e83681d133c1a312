"""`weka-ppdm convert`."""

from weka_ppdm.cli import flags
from weka_ppdm.cli.outputs import Destination, Sources, with_destination
from weka_ppdm.workflows.convert import Conversion
from weka_ppdm.workflows.reading import Reading
from weka_ppdm.workflows.spark import Spark


@flags.with_spark
@flags.with_reading
@with_destination
def convert(
    sources: Sources,
    *,
    destination: Destination,
    force: flags.Force = False,
    no_formula_guard: flags.NoFormulaGuard = False,
    reading: Reading,
    spark: Spark | None,
) -> int:
    """Convert between ARFF, CSV, Excel, SPSS and more. A file's name gives its format."""
    job = Conversion(reading=reading, force=force, formula_guard=not no_formula_guard)
    return destination.run(job, sources, spark)
