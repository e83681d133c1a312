"""Tables to and from python-weka-wrapper3's Instances, in bulk."""

import io
from typing import Any

from weka_ppdm.bridge import jvm, wire
from weka_ppdm.table import Table

_PART_BYTES = 1 << 30  # A Java buffer holds under 2 GB.


def to_instances(table: Table) -> Any:
    """A copy of the table as `weka.core.dataset.Instances`. This starts the JVM if need be."""
    jvm.start()
    from jpype.nio import convertToDirectBuffer
    from weka.core.dataset import Instances

    stream = io.BytesIO()
    wire.Writer(stream).write_table(table)
    encoded = stream.getbuffer()
    with jvm.plain_errors("take in the table"):
        parts = [
            convertToDirectBuffer(encoded[start : start + _PART_BYTES])
            for start in range(0, len(encoded), _PART_BYTES)
        ]
        return Instances(jvm.java_class("weka.ppdm.Buffers").read(parts))


def from_instances(instances: Any) -> Table:
    """A copy of `weka.core.dataset.Instances` as a table."""
    with jvm.plain_errors("hand over the table"):
        parts = list(jvm.java_class("weka.ppdm.Buffers").write(instances.jobject))
    return wire.Reader(io.BytesIO(b"".join(map(memoryview, parts)))).read_table()
