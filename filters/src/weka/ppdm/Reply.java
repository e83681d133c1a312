package weka.ppdm;

import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import weka.core.Instances;

/** The worker's answer to a request that succeeded. */
final class Reply {
  final List<String> notices = new ArrayList<>();
  final String guarantee;
  final byte[] state;
  final byte[] key;
  final Instances table;
  final Map<String, String> fields = new HashMap<>();

  Reply(WireReader reader) throws IOException {
    for (int left = reader.readInt(); left > 0; left--) {
      notices.add(reader.readText());
    }
    guarantee = reader.readText();
    state = reader.readBlob();
    key = reader.readBlob();
    table = reader.readTable();
    for (int left = reader.readInt(); left > 0; left--) {
      fields.put(reader.readText(), new String(reader.readBlob(), StandardCharsets.UTF_8));
    }
  }
}
