package weka.ppdm;

import java.util.Arrays;
import java.util.List;
import weka.core.Capabilities;
import weka.core.Capabilities.Capability;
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

    public Parameter(String flag, Type type, String defaultValue, String help) {
      this.flag = flag;
      this.type = type;
      this.defaultValue = defaultValue;
      this.help = help;
    }
  }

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

  String globalInfo() {
    String source = citation == null ? "" : "\n\nFor more information, see:\n\n" + citation;
    return description + "\n\nThe Guarantee of each run is written to WEKA's log." + source;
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
