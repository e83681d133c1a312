package weka.ppdm;

import java.io.Flushable;
import java.io.IOException;
import java.io.OutputStream;
import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import weka.core.Attribute;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.SparseInstance;

/** Writes the layout that weka_ppdm/jvm/wire.py defines. Flush it at the end of a message. */
public final class WireWriter implements Flushable {
  private final OutputStream stream;
  private final ByteBuffer pending =
      ByteBuffer.allocate(Wire.BLOCK_BYTES).order(ByteOrder.LITTLE_ENDIAN);

  private WeakReference<byte[]> lastState = new WeakReference<>(null);

  public WireWriter(OutputStream stream) {
    this.stream = stream;
  }

  public void writeTable(Instances data) throws IOException {
    writeHeader(data);
    writeRows(data);
  }

  /** The strings and nested tables that the attributes hold are data, and are left out. */
  public void writeHeader(Instances header) throws IOException {
    writeInt(Wire.MAGIC);
    writeInt(Wire.VERSION);
    writeText(header.relationName());
    writeInt(Math.max(header.classIndex(), Wire.MISSING));
    writeAttributes(header);
  }

  public void writeRows(Instances data) throws IOException {
    boolean sparse = data.stream().anyMatch(row -> row instanceof SparseInstance);
    writeInt(data.size());
    writeInt(sparse ? 1 : 0);
    for (Instance row : data) {
      writeDouble(row.weight());
    }
    boolean[] aside = new boolean[data.numAttributes()];
    for (int index = 0; index < aside.length; index++) {
      aside[index] = Wire.travelsAside(data.attribute(index));
      if (aside[index]) {
        writeSideColumn(data.attribute(index), data.attributeToDoubleArray(index));
      }
    }
    if (sparse) {
      writeSparseCells(data, aside);
    } else {
      writeDenseCells(data, aside);
    }
  }

  public void writeInt(int value) throws IOException {
    roomFor(Integer.BYTES).putInt(value);
  }

  public void writeText(String text) throws IOException {
    writeInt(text.length());
    writeChars(text);
  }

  public void writeBlob(byte[] content) throws IOException {
    writeInt(content.length);
    drain();
    stream.write(content);
  }

  /** Test rows may come one at a time, and a state may be large. So it is sent only once. */
  void writeState(byte[] state) throws IOException {
    writeBlob(state == lastState.get() ? new byte[] {'='} : state);
    lastState = new WeakReference<>(state);
  }

  @Override
  public void flush() throws IOException {
    drain();
    stream.flush();
  }

  private void writeAttributes(Instances header) throws IOException {
    writeInt(header.numAttributes());
    for (int index = 0; index < header.numAttributes(); index++) {
      Attribute attribute = header.attribute(index);
      writeText(attribute.name());
      writeInt(attribute.type());
      if (attribute.isNominal()) {
        writeLabels(attribute);
      } else if (attribute.isDate()) {
        writeText(attribute.getDateFormat());
      } else if (attribute.isRelationValued()) {
        writeText(attribute.relation().relationName());
        writeAttributes(attribute.relation());
      }
      writeDouble(attribute.weight());
    }
  }

  private void writeLabels(Attribute attribute) throws IOException {
    boolean inferred =
        attribute.getMetadata() != null
            && attribute.getMetadata().getProperty(Wire.LABELS_INFERRED) != null;
    writeInt(inferred ? 1 : 0);
    writeInt(attribute.numValues());
    for (int label = 0; label < attribute.numValues(); label++) {
      writeText(attribute.value(label));
    }
  }

  private void writeSideColumn(Attribute attribute, double[] column) throws IOException {
    if (attribute.isDate()) {
      new WallClock(attribute).fromWeka(column);
      for (double date : column) {
        writeDouble(date);
      }
      return;
    }
    Object[] objects = new Object[column.length];
    for (int row = 0; row < column.length; row++) {
      // False for a missing value, and for a sparse row's 0 where the attribute holds nothing.
      if (column[row] < attribute.numValues()) {
        int index = (int) column[row];
        objects[row] = attribute.isString() ? attribute.value(index) : attribute.relation(index);
      }
      Object value = objects[row];
      writeInt(value == null ? Wire.MISSING : attribute.isString() ? ((String) value).length() : 0);
    }
    for (Object value : objects) {
      if (value instanceof String) {
        writeChars((String) value);
      } else if (value != null) {
        writeRows((Instances) value);
      }
    }
  }

  private void writeDenseCells(Instances data, boolean[] aside) throws IOException {
    for (Instance row : data) {
      for (int index = 0; index < aside.length; index++) {
        writeDouble(aside[index] ? 0 : row.value(index));
      }
    }
  }

  private void writeSparseCells(Instances data, boolean[] aside) throws IOException {
    for (Instance row : data) {
      int size = 0;
      for (int place = 0; place < row.numValues(); place++) {
        size += isStored(row, place, aside) ? 1 : 0;
      }
      writeInt(size);
    }
    for (Instance row : data) {
      for (int place = 0; place < row.numValues(); place++) {
        if (isStored(row, place, aside)) {
          writeInt(row.index(place));
        }
      }
    }
    for (Instance row : data) {
      for (int place = 0; place < row.numValues(); place++) {
        if (isStored(row, place, aside)) {
          writeDouble(row.valueSparse(place));
        }
      }
    }
  }

  private static boolean isStored(Instance row, int place, boolean[] aside) {
    return !aside[row.index(place)] && row.valueSparse(place) != 0;
  }

  private void writeChars(String text) throws IOException {
    for (int place = 0; place < text.length(); place++) {
      roomFor(Character.BYTES).putChar(text.charAt(place));
    }
  }

  private void writeDouble(double value) throws IOException {
    roomFor(Double.BYTES).putDouble(value);
  }

  private ByteBuffer roomFor(int size) throws IOException {
    if (pending.remaining() < size) {
      drain();
    }
    return pending;
  }

  private void drain() throws IOException {
    stream.write(pending.array(), 0, pending.position());
    pending.clear();
  }
}
