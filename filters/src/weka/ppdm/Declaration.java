package weka.ppdm;

import java.util.Arrays;
import java.util.List;
import weka.core.Capabilities;
import weka.core.Capabilities.Capability;
import weka.core.SelectedTag;
import weka.core.Tag;
import weka.core.TechnicalInformation;
import weka.core.TechnicalInformation.Field;

/** What a Python method declares of itself. Each generated class holds one. */
public final class Declaration {
  public enum Type {
    INT,
    DOUBLE,
    BOOLEAN,
    TEXT
  }

  /** One option. An empty default means that it is unset. */
  public static final class Parameter {
    final String flag;
    final Type type;
    final String defaultValue;
    final String help;
    private final String[] choices;

    public Parameter(String flag, Type type, String defaultValue, String help, String... choices) {
      this.flag = flag;
      this.type = type;
      this.defaultValue = defaultValue;
      this.help = help;
      this.choices = choices;
    }
  }

  private static final String UNSET = "(default)";

  final String method;
  final List<Parameter> parameters;
  final String description;
  private final TechnicalInformation citation;
  private final Capability[] attributes;

  public Declaration(
      String method,
      String description,
      TechnicalInformation citation,
      Capability[] attributes,
      Parameter... parameters) {
    this.method = method;
    this.description = description;
    this.citation = citation;
    this.attributes = attributes;
    this.parameters = Arrays.asList(parameters);
  }

  public static TechnicalInformation cite(String authors, int year, String title, String venue) {
    TechnicalInformation citation = new TechnicalInformation(TechnicalInformation.Type.MISC);
    citation.setValue(Field.AUTHOR, authors);
    citation.setValue(Field.YEAR, Integer.toString(year));
    citation.setValue(Field.TITLE, title);
    citation.setValue(Field.NOTE, venue);
    return citation;
  }

  public TechnicalInformation citation() {
    return citation;
  }

  public String help(String flag) {
    return parameter(flag).help;
  }

  /** An option's value, as a drop-down list. One that is unset shows as the first choice. */
  public SelectedTag choice(String flag, String value) {
    List<String> choices = Arrays.asList(parameter(flag).choices);
    Tag[] tags = new Tag[choices.size()];
    for (int index = 0; index < tags.length; index++) {
      String choice = choices.get(index);
      tags[index] = new Tag(index, choice, choice.isEmpty() ? UNSET : choice, false);
    }
    return new SelectedTag(Math.max(0, choices.indexOf(value)), tags);
  }

  public static String chosen(SelectedTag choice) {
    String text = choice.getSelectedTag().getReadable();
    return text.equals(UNSET) ? "" : text;
  }

  String globalInfo() {
    String source = citation == null ? "" : "\n\nFor more information, see:\n\n" + citation;
    String where = "\n\nThe Guarantee of each run is written to the log.";
    return description + where + source;
  }

  /** Narrows a scheme's inherited capabilities to the method's. Any attribute may be the class. */
  Capabilities capabilities(Capabilities capabilities) {
    capabilities.disableAll();
    for (Capability capability : attributes) {
      capabilities.enable(capability);
      capabilities.enable(Capability.valueOf(capability.name().replace("ATTRIBUTES", "CLASS")));
    }
    capabilities.enable(Capability.MISSING_VALUES);
    capabilities.enable(Capability.MISSING_CLASS_VALUES);
    capabilities.enable(Capability.NO_CLASS);
    capabilities.setMinimumNumberInstances(0);
    return capabilities;
  }

  Parameter parameter(String flag) {
    return parameters.stream().filter(one -> one.flag.equals(flag)).findAny().get();
  }
}
