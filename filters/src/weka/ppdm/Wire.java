package weka.ppdm;

import weka.core.Attribute;

/** What the reader and the writer agree on. weka_ppdm/jvm/wire.py defines the layout. */
final class Wire {
  /** "PPDM", read as a little-endian int. */
  static final int MAGIC = 0x4D445050;

  static final int VERSION = 1;
  static final int MISSING = -1;
  static final int BLOCK_BYTES = 1 << 18;

  /** Marks, in an attribute's metadata, labels that came from the rows and so are not public. */
  static final String LABELS_INFERRED = "weka-ppdm.labelsInferred";

  private Wire() {}

  /** Whether WEKA's double for a value means nothing outside this JVM. */
  static boolean travelsAside(Attribute attribute) {
    return attribute.isDate() || attribute.isString() || attribute.isRelationValued();
  }

  static int blockRows(int width) {
    return Math.max(1, BLOCK_BYTES / Double.BYTES / Math.max(1, width));
  }
}
