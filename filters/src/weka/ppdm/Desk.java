package weka.ppdm;

import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import weka.core.Instances;
import weka.core.WekaException;

/** What the Privacy tab asks of the worker. weka_ppdm/worker/privacy_tab.py answers. */
public final class Desk {
  private static final byte[] NOTHING = {};

  private Desk() {}

  /** A release, with all that the tab shows of it. */
  public static final class Study {
    public final Instances release;
    public final String guarantee;
    public final List<String> notices;
    public final Map<String, String> fields;
    private final byte[] storedGuarantees;

    private Study(Reply reply) {
      release = reply.table;
      guarantee = reply.guarantee;
      notices = reply.notices;
      fields = reply.fields;
      storedGuarantees = reply.state;
    }

    /** Writes the release with its Guarantee, in the format that the file's name gives. */
    public List<String> save(String path) throws WekaException {
      Map<String, String> options = Collections.singletonMap("path", path);
      return ask("save", "", options, storedGuarantees, release, doing -> {}).notices;
    }
  }

  /** The risk under `roles`, or else under the proposed ones, which it also gives. */
  public static Map<String, String> survey(Instances data, List<String> roles) throws WekaException {
    return ask("survey", "", withRoles(Collections.emptyMap(), roles), NOTHING, data, doing -> {})
        .fields;
  }

  public static Study study(
      PythonFilter filter, Instances data, List<String> roles, Consumer<String> progress)
      throws WekaException {
    Map<String, String> options = withRoles(filter.options(), roles);
    return new Study(ask("study", filter.declaration().method, options, NOTHING, data, progress));
  }

  /** Hears every Guarantee and notice of a scheme that runs anywhere in this WEKA. */
  public static void listen(Consumer<String> listener) {
    Log.listen(listener);
  }

  private static Map<String, String> withRoles(Map<String, String> options, List<String> roles) {
    Map<String, String> all = new LinkedHashMap<>(options);
    all.put("roles", String.join(",", roles));
    return all;
  }

  private static Reply ask(
      String operation,
      String method,
      Map<String, String> options,
      byte[] state,
      Instances rows,
      Consumer<String> progress)
      throws WekaException {
    return Worker.call(new Request(operation, method, options, state, NOTHING, 0, rows), progress);
  }
}
