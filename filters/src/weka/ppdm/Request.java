package weka.ppdm;

import java.io.IOException;
import java.util.Map;
import weka.core.Instances;

/** One question to the worker. */
final class Request {
  private final String operation;
  private final String method;
  private final Map<String, String> options;
  private final byte[] state;
  private final byte[] key;
  private final long firstRow;
  private final Instances rows;

  Request(
      String operation,
      String method,
      Map<String, String> options,
      byte[] state,
      byte[] key,
      long firstRow,
      Instances rows) {
    this.operation = operation;
    this.method = method;
    this.options = options;
    this.state = state;
    this.key = key;
    this.firstRow = firstRow;
    this.rows = rows;
  }

  void writeTo(WireWriter writer) throws IOException {
    writer.writeText(operation);
    writer.writeText(method);
    writer.writeInt(options.size());
    for (Map.Entry<String, String> option : options.entrySet()) {
      writer.writeText(option.getKey());
      writer.writeText(option.getValue());
    }
    writer.writeState(state);
    writer.writeBlob(key);
    writer.writeText(Long.toString(firstRow));
    writer.writeTable(rows);
  }
}
