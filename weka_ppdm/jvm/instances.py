"""Tables to and from python-weka-wrapper3's Instances, in bulk."""

import io
from typing import Any

from weka_ppdm.data.table import Table
from weka_ppdm.jvm import runtime, wire

_PART_BYTES = 1 << 30  # A Java buffer holds under 2 GB.


def to_instances(table: Table) -> Any:
    """A copy of the table as `weka.core.dataset.Instances`. This starts the JVM if need be."""
    runtime.start()
    from jpype.nio import convertToDirectBuffer
    from weka.core.dataset import Instances

    stream = io.BytesIO()
    wire.Writer(stream).write_table(table)
    encoded = stream.getbuffer()
    with runtime.plain_errors("take in the table"):
        parts = [
            convertToDirectBuffer(encoded[start : start + _PART_BYTES])
            for start in range(0, len(encoded), _PART_BYTES)
        ]
        return Instances(runtime.java_class("weka.ppdm.Buffers").read(parts))


def from_instances(instances: Any) -> Table:
    """A copy of `weka.core.dataset.Instances` as a table."""
    with runtime.plain_errors("hand over the table"):
        parts = list(runtime.java_class("weka.ppdm.Buffers").write(instances.jobject))
    return wire.Reader(io.BytesIO(b"".join(map(memoryview, parts)))).read_table()
