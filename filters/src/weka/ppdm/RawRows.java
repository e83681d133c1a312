package weka.ppdm;

import java.util.Arrays;
import weka.core.Attribute;
import weka.core.DenseInstance;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.Utils;

/**
 * Test rows that go through unprotected, without a call to Python for each. They need only the
 * release's header, and any linear map that Python has given.
 */
final class RawRows {
  private static final int PLACE = 0;
  private static final int MEAN = 1;
  private static final int UNIT = 2;
  private static final int SHIFT = 3;
  private static final int FACTORS = 4;

  private final Instances header;
  private final double[][] map;

  /** `map` has a line for each attribute that it changes, with the fields named above. */
  RawRows(Instances release, String map) {
    header = new Instances(release, 0);
    this.map =
        Arrays.stream(map.split("\n"))
            .filter(line -> !line.isEmpty())
            .map(line -> Arrays.stream(line.split(" ")).mapToDouble(Double::parseDouble).toArray())
            .toArray(double[][]::new);
  }

  Instances of(Instance row) {
    Instances result = new Instances(header, 1);
    result.add(new DenseInstance(row.weight(), mapped(matched(row))));
    return result;
  }

  /** Attributes are matched by name, and labels by their text. */
  private double[] matched(Instance row) {
    double[] values = new double[header.numAttributes()];
    for (int index = 0; index < values.length; index++) {
      Attribute wanted = header.attribute(index);
      Attribute own = row.dataset().attribute(wanted.name());
      values[index] = row.value(own);
      if (wanted.isNominal() && !row.isMissing(own)) {
        int label = wanted.indexOfValue(row.stringValue(own));
        values[index] = label < 0 ? Utils.missingValue() : label;
      }
    }
    return values;
  }

  private double[] mapped(double[] values) {
    double[] result = values.clone();
    for (double[] line : map) {
      double sum = 0;
      for (int other = 0; other < map.length; other++) {
        double value = values[(int) map[other][PLACE]];
        double filled = Utils.isMissingValue(value) ? map[other][MEAN] : value;
        sum += line[FACTORS + other] * (filled / map[other][UNIT]);
      }
      if (!Utils.isMissingValue(values[(int) line[PLACE]])) {
        result[(int) line[PLACE]] = sum + line[SHIFT];
      }
    }
    return result;
  }
}
