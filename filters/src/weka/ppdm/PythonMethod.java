package weka.ppdm;

import java.io.IOException;
import java.io.ObjectOutputStream;
import java.io.Serializable;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Enumeration;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.Vector;
import weka.core.Capabilities;
import weka.core.Capabilities.Capability;
import weka.core.Instances;
import weka.core.Option;
import weka.core.Utils;
import weka.core.WekaException;
import weka.ppdm.Declaration.Parameter;
import weka.ppdm.Declaration.Type;

/**
 * A method's options and what it has fitted: all that a saved model holds of it. Its fields are a
 * stored format, so they are never renamed or retyped.
 */
final class PythonMethod implements Serializable {
  private static final long serialVersionUID = 1L;
  private static final String SEED = "seed";
  private static final String SEED_AMONG_WORDS = "\\s\"?--?seed\"?[\\s=]+\\S+";
  private static final byte[] NOTHING = {};

  /** Only what differs from the default, as text. Python checks it. */
  private TreeMap<String, String> options = new TreeMap<>();

  private byte[] state = NOTHING;
  private byte[] laterKey = NOTHING;
  private long laterRows;
  private String guarantee = "";
  private transient String loggedForLaterRows;

  /** Set once Python has said that later rows pass raw under these options. */
  private transient RawRows raw;

  String get(Parameter parameter) {
    return options.getOrDefault(parameter.flag, parameter.defaultValue);
  }

  boolean isSet(String flag) {
    return options.containsKey(flag);
  }

  /** The method's own, and strings if a person is named, since their key may be one. */
  Capabilities capabilities(Declaration declaration, Capabilities inherited) {
    Capabilities capabilities = declaration.capabilities(inherited);
    if (!options.getOrDefault("person", "none").equals("none")) {
      capabilities.enable(Capability.STRING_ATTRIBUTES);
    }
    return capabilities;
  }

  Map<String, String> options() {
    return new TreeMap<>(options);
  }

  void set(Parameter parameter, String value) {
    raw = null;
    if (value == null || value.isEmpty() || value.equals(parameter.defaultValue)) {
      options.remove(parameter.flag);
    } else {
      options.put(parameter.flag, value);
    }
  }

  static Enumeration<Option> listOptions(Declaration declaration, Enumeration<Option> inherited) {
    Vector<Option> all = new Vector<>();
    for (Parameter one : declaration.parameters) {
      boolean isSwitch = one.type == Type.BOOLEAN;
      boolean plain = isSwitch || one.defaultValue.isEmpty();
      String help = "\t" + one.help + (plain ? "" : "\n\t(default: " + one.defaultValue + ")");
      String synopsis = "-" + one.flag + (isSwitch ? "" : " <value>");
      all.add(new Option(help, one.flag, isSwitch ? 0 : 1, synopsis));
    }
    while (inherited.hasMoreElements()) {
      all.add(inherited.nextElement());
    }
    return all.elements();
  }

  void setOptions(Declaration declaration, String[] words) throws Exception {
    for (Parameter one : declaration.parameters) {
      if (one.type == Type.BOOLEAN) {
        set(one, Boolean.toString(Utils.getFlag(one.flag, words)));
      } else {
        set(one, canonical(one, Utils.getOption(one.flag, words)));
      }
    }
  }

  String[] getOptions(Declaration declaration, String[] inherited) {
    List<String> words = new ArrayList<>();
    for (Parameter one : declaration.parameters) {
      String value = get(one);
      if (one.type == Type.BOOLEAN ? Boolean.parseBoolean(value) : !value.isEmpty()) {
        words.add("-" + one.flag);
        if (one.type != Type.BOOLEAN) {
          words.add(value);
        }
      }
    }
    Collections.addAll(words, inherited);
    return words.toArray(new String[0]);
  }

  void forget() {
    state = NOTHING;
    laterKey = NOTHING;
    laterRows = 0;
    loggedForLaterRows = null;
    raw = null;
    guarantee = "";
  }

  /** Forgets the fit, and gives the header that rows of this input will get, if it is known. */
  Instances begin(Declaration declaration, Instances input) throws WekaException {
    forget();
    Instances header = call(declaration, "header", options, new Instances(input, 0)).table;
    return header.numAttributes() > 0 ? header : null;
  }

  boolean isFitted() {
    return state.length > 0;
  }

  Instances first(Declaration declaration, Instances rows) throws WekaException {
    Reply reply = call(declaration, "first", options, rows);
    state = reply.state;
    laterKey = reply.key;
    guarantee = reply.guarantee;
    Log.write(guarantee);
    return reply.table;
  }

  Instances later(Declaration declaration, Instances rows) throws WekaException {
    // FilteredClassifier sends its test rows one at a time.
    if (raw != null && rows.size() == 1) {
      laterRows++;
      return raw.of(rows.firstInstance());
    }
    Reply reply = call(declaration, "later", options, rows);
    String map = reply.fields.get("raw");
    raw = map == null ? null : new RawRows(reply.table, map);
    if (!reply.guarantee.equals(loggedForLaterRows)) {
      loggedForLaterRows = reply.guarantee;
      Log.write("For the rows after the first batch: " + reply.guarantee);
    }
    laterRows += rows.size();
    return reply.table;
  }

  /** A model's answer for each row. It depends on the fit alone, whatever the options are now. */
  Instances predict(Declaration declaration, Instances rows) throws WekaException {
    return call(declaration, "predict", Collections.emptyMap(), rows).table;
  }

  String guarantee() {
    return guarantee;
  }

  private Reply call(
      Declaration declaration, String operation, Map<String, String> options, Instances rows)
      throws WekaException {
    Request request =
        new Request(operation, declaration.method, options, state, laterKey, laterRows, rows);
    Reply reply = Worker.call(request, doing -> {});
    reply.notices.forEach(notice -> Log.write("Notice: " + notice));
    return reply;
  }

  private static String canonical(Parameter parameter, String text) throws WekaException {
    if (text.isEmpty() || parameter.type == Type.TEXT) {
      return text;
    }
    boolean whole = parameter.type == Type.INT;
    try {
      return whole ? Integer.valueOf(text).toString() : Double.valueOf(text).toString();
    } catch (NumberFormatException notANumber) {
      String wanted = whole ? "a whole number" : "a number";
      throw new PlainException(parameter.flag + " must be " + wanted + ", not '" + text + "'.");
    }
  }

  /** WEKA copies a scheme by serialising it, so the seed stays until there is a fit to save. */
  private void writeObject(ObjectOutputStream stream) throws IOException {
    TreeMap<String, String> saved = new TreeMap<>(options);
    if (isFitted()) {
      saved.remove(SEED);
      saved.computeIfPresent("filter", (flag, words) -> words.replaceAll(SEED_AMONG_WORDS, ""));
    }
    ObjectOutputStream.PutField fields = stream.putFields();
    fields.put("options", saved);
    fields.put("state", state);
    fields.put("laterKey", laterKey);
    // Only seeded noise needs this count. It is exact, and often that of the training rows.
    fields.put("laterRows", laterKey.length > 0 ? laterRows : 0L);
    fields.put("guarantee", guarantee);
    stream.writeFields();
  }
}
