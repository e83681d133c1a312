package weka.ppdm;

import java.io.DataInputStream;
import java.io.IOException;
import java.io.InputStream;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.nio.DoubleBuffer;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Properties;
import java.util.TreeMap;
import weka.core.Attribute;
import weka.core.DenseInstance;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.ProtectedProperties;
import weka.core.SparseInstance;
import weka.core.Utils;

/** Reads the layout that weka_ppdm/jvm/wire.py defines, and never a byte past what is asked. */
public final class WireReader {
  private final DataInputStream stream;

  public WireReader(InputStream stream) {
    this.stream = new DataInputStream(stream);
  }

  public Instances readTable() throws IOException {
    return readRows(readHeader());
  }

  public Instances readHeader() throws IOException {
    if (readInt() != Wire.MAGIC || readInt() != Wire.VERSION) {
      throw new IOException("The data is not from this version of weka-ppdm");
    }
    String relation = readText();
    int classIndex = readInt();
    Instances header = readAttributes(relation);
    header.setClassIndex(classIndex);
    return header;
  }

  /** Strings and nested tables are added to the header's attributes, as WEKA's loaders do. */
  public Instances readRows(Instances header) throws IOException {
    int count = readInt();
    boolean sparse = readInt() != 0;
    double[] weights = readDoubles(count);
    Map<Integer, double[]> sideColumns = new TreeMap<>();
    for (int index = 0; index < header.numAttributes(); index++) {
      if (Wire.travelsAside(header.attribute(index))) {
        sideColumns.put(index, readSideColumn(header.attribute(index), count));
      }
    }
    Instances data = new Instances(header, count);
    if (sparse) {
      readSparseCells(data, weights, sideColumns);
    } else {
      readDenseCells(data, weights, sideColumns);
    }
    return data;
  }

  public int readInt() throws IOException {
    return read(Integer.BYTES).getInt();
  }

  public String readText() throws IOException {
    return readChars(readInt());
  }

  public byte[] readBlob() throws IOException {
    return read(readInt()).array();
  }

  private Instances readAttributes(String relation) throws IOException {
    ArrayList<Attribute> attributes = new ArrayList<>();
    for (int left = readInt(); left > 0; left--) {
      Attribute attribute = readAttribute();
      attribute.setWeight(readDoubles(1)[0]);
      attributes.add(attribute);
    }
    return new Instances(relation, attributes, 0);
  }

  private Attribute readAttribute() throws IOException {
    String name = readText();
    int type = readInt();
    switch (type) {
      case Attribute.NUMERIC:
        return new Attribute(name);
      case Attribute.NOMINAL:
        return readNominal(name);
      case Attribute.STRING:
        return new Attribute(name, (List<String>) null);
      case Attribute.DATE:
        return new Attribute(name, readText());
      case Attribute.RELATIONAL:
        return new Attribute(name, readAttributes(readText()));
      default:
        throw new IOException("The data is damaged: there is no attribute type " + type);
    }
  }

  private Attribute readNominal(String name) throws IOException {
    boolean inferred = readInt() != 0;
    List<String> labels = new ArrayList<>();
    for (int left = readInt(); left > 0; left--) {
      labels.add(readText());
    }
    if (!inferred) {
      return new Attribute(name, labels);
    }
    Properties metadata = new Properties();
    metadata.setProperty(Wire.LABELS_INFERRED, "true");
    return new Attribute(name, labels, new ProtectedProperties(metadata));
  }

  private double[] readSideColumn(Attribute attribute, int count) throws IOException {
    if (attribute.isDate()) {
      double[] dates = readDoubles(count);
      new WallClock(attribute).toWeka(dates);
      return dates;
    }
    int[] sizes = readInts(count);
    double[] column = new double[count];
    for (int row = 0; row < count; row++) {
      if (sizes[row] == Wire.MISSING) {
        column[row] = Utils.missingValue();
      } else if (attribute.isString()) {
        column[row] = attribute.addStringValue(readChars(sizes[row]));
      } else {
        column[row] = attribute.addRelation(readRows(attribute.relation()));
      }
    }
    return column;
  }

  private void readDenseCells(Instances data, double[] weights, Map<Integer, double[]> sideColumns)
      throws IOException {
    int width = data.numAttributes();
    int blockRows = Wire.blockRows(width);
    DoubleBuffer block = null;
    for (int row = 0; row < weights.length; row++) {
      if (row % blockRows == 0) {
        int rows = Math.min(blockRows, weights.length - row);
        block = read(rows * width * Double.BYTES).asDoubleBuffer();
      }
      double[] values = new double[width];
      block.get(values);
      for (Map.Entry<Integer, double[]> column : sideColumns.entrySet()) {
        values[column.getKey()] = column.getValue()[row];
      }
      data.add(new DenseInstance(weights[row], values));
    }
  }

  private void readSparseCells(Instances data, double[] weights, Map<Integer, double[]> sideColumns)
      throws IOException {
    int[] sizes = readInts(weights.length);
    int[][] indices = new int[sizes.length][];
    for (int row = 0; row < sizes.length; row++) {
      indices[row] = readInts(sizes[row]);
    }
    for (int row = 0; row < sizes.length; row++) {
      Instance instance =
          new SparseInstance(
              weights[row], readDoubles(sizes[row]), indices[row], data.numAttributes());
      for (Map.Entry<Integer, double[]> column : sideColumns.entrySet()) {
        instance.setValue(column.getKey(), column.getValue()[row]);
      }
      data.add(instance);
    }
  }

  private String readChars(int count) throws IOException {
    return read(Math.multiplyExact(count, Character.BYTES)).asCharBuffer().toString();
  }

  private int[] readInts(int count) throws IOException {
    int[] values = new int[count];
    read(Math.multiplyExact(count, Integer.BYTES)).asIntBuffer().get(values);
    return values;
  }

  private double[] readDoubles(int count) throws IOException {
    double[] values = new double[count];
    read(Math.multiplyExact(count, Double.BYTES)).asDoubleBuffer().get(values);
    return values;
  }

  private ByteBuffer read(int size) throws IOException {
    byte[] bytes = new byte[size];
    stream.readFully(bytes);
    return ByteBuffer.wrap(bytes).order(ByteOrder.LITTLE_ENDIAN);
  }
}
