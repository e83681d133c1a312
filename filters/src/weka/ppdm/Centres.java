package weka.ppdm;

import java.io.Serializable;
import java.math.BigDecimal;
import java.math.MathContext;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.IntFunction;
import java.util.stream.Collectors;
import weka.core.Attribute;
import weka.core.DenseInstance;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.Utils;

/** A clusterer's release. Its fields are a stored format, so they are never renamed or retyped. */
final class Centres implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final int DIGITS = 6;

  private final Instances table;

  // Where the attributes stood in the input, for a row that comes without a header.
  private final int[] inputPlaces;
  private final int inputWidth;

  Centres(Instances table, Instances input) throws PlainException {
    this.table = table;
    inputPlaces = placesIn(input);
    inputWidth = input.numAttributes();
  }

  int count() {
    return table.size();
  }

  Instances copy() {
    return new Instances(table);
  }

  /** The rows with the centres' attributes alone. WEKA may have taken others away since the fit. */
  Instances project(Instances rows) throws PlainException {
    int[] places = placesIn(rows);
    Instances projected = new Instances(table, rows.size());
    rows.forEach(row -> projected.add(valuesAt(places, row)));
    return projected;
  }

  Instances project(Instance row) throws PlainException {
    if (row.dataset() == null && row.numAttributes() != inputWidth) {
      throw new PlainException(
          String.format(
              "A row without a header needs %d values, not %d.", inputWidth, row.numAttributes()));
    }
    Instances projected = new Instances(table, 1);
    projected.add(valuesAt(row.dataset() == null ? inputPlaces : placesIn(row.dataset()), row));
    return projected;
  }

  private int[] placesIn(Instances header) throws PlainException {
    int[] places = new int[table.numAttributes()];
    for (int index = 0; index < places.length; index++) {
      Attribute ours = table.attribute(index);
      Attribute theirs = header.attribute(ours.name());
      if (theirs == null || theirs.type() != ours.type()) {
        throw new PlainException(
            String.format(
                "The rows have no %s attribute '%s', which the centres use.",
                Attribute.typeToString(ours), ours.name()));
      }
      places[index] = theirs.index();
    }
    return places;
  }

  private static Instance valuesAt(int[] places, Instance row) {
    double[] values = new double[places.length];
    for (int index = 0; index < places.length; index++) {
      values[index] = row.value(places[index]);
    }
    return new DenseInstance(1, values);
  }

  /** A column for each cluster, as SimpleKMeans prints them. */
  @Override
  public String toString() {
    List<String[]> lines = new ArrayList<>();
    lines.add(line("Cluster", Integer::toString));
    lines.add(line("Noisy size", cluster -> Long.toString((long) table.get(cluster).weight())));
    for (int index = 0; index < table.numAttributes(); index++) {
      Attribute attribute = table.attribute(index);
      lines.add(line(attribute.name(), cluster -> text(attribute, table.get(cluster))));
    }
    for (int column = 0; column <= count(); column++) {
      int at = column;
      int width = lines.stream().mapToInt(cells -> cells[at].length()).max().getAsInt();
      for (String[] cells : lines) {
        cells[at] = at == 0 ? Utils.padRight(cells[at], width) : Utils.padLeft(cells[at], width);
      }
    }
    return lines.stream().map(cells -> String.join("   ", cells)).collect(Collectors.joining("\n"));
  }

  private String[] line(String title, IntFunction<String> cell) {
    String[] cells = new String[count() + 1];
    Arrays.setAll(cells, column -> column == 0 ? title : cell.apply(column - 1));
    return cells;
  }

  /** Significant digits, since a fixed number of decimals would show small units as 0. */
  private static String text(Attribute attribute, Instance centre) {
    double value = centre.value(attribute);
    if (attribute.isDate()) {
      return attribute.formatDate(value);
    }
    BigDecimal exact = BigDecimal.valueOf(value);
    int digits = Math.max(DIGITS, exact.precision() - exact.scale());
    return exact.round(new MathContext(digits)).toPlainString();
  }
}
