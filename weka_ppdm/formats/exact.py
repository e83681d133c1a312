"""Numbers and dates as text that loses nothing."""

from collections.abc import Callable, Sequence

from weka_ppdm.data.columns import DAY, Floats
from weka_ppdm.data.header import Attribute, Kind
from weka_ppdm.formats.arff.numbers import format_number
from weka_ppdm.formats.dates import DatePattern


def exact_formatter(
    attribute: Attribute, values: Floats
) -> Callable[[Floats], Sequence[str | None]]:
    """One format for all these values. Dates are ISO, whatever their pattern leaves out."""
    if attribute.kind is Kind.NUMERIC:
        return lambda numbers: [format_number(number) for number in numbers.tolist()]
    time = "'T'HH:mm:ss" * bool((values % DAY).any()) + ".SSS" * bool((values % 1000).any())
    return DatePattern(f"yyyy-MM-dd{time}").format_all
