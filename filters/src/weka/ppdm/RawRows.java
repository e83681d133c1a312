package weka.ppdm;

import weka.core.Attribute;
import weka.core.DenseInstance;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.Utils;

/** Test rows that go through unprotected need only the release's header, and so no Python. */
final class RawRows {
  private RawRows() {}

  /** Attributes are matched by name, and labels by their text. */
  static Instances under(Instances header, Instances rows) {
    Instances result = new Instances(header, rows.size());
    for (Instance row : rows) {
      double[] values = new double[header.numAttributes()];
      for (int index = 0; index < values.length; index++) {
        Attribute wanted = header.attribute(index);
        Attribute own = rows.attribute(wanted.name());
        values[index] = row.value(own);
        if (wanted.isNominal() && !row.isMissing(own)) {
          int label = wanted.indexOfValue(row.stringValue(own));
          values[index] = label < 0 ? Utils.missingValue() : label;
        }
      }
      result.add(new DenseInstance(row.weight(), values));
    }
    return result;
  }
}
