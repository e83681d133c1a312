// Written by scripts/generate.py from weka_ppdm.methods.differential.learners.boost. Do not edit.
package weka.classifiers.functions;

import weka.core.Capabilities.Capability;
import weka.core.OptionMetadata;
import weka.ppdm.Declaration;
import weka.ppdm.Declaration.Parameter;
import weka.ppdm.Declaration.Type;

public class DPBoost extends weka.ppdm.PythonClassifier implements weka.core.TechnicalInformationHandler {
  private static final long serialVersionUID = 1L;

  private static final Declaration DECLARATION =
      new Declaration(
          "dp-boost",
          "Learn a boosted additive model with differential privacy, for classes or for a number.\n\nA prediction adds up one term for each attribute, and the model prints each term's shape. It is the most accurate of the private learners on thousands of rows, and the least on hundreds.",
          Declaration.cite("Harsha Nori and Rich Caruana and Zhiqi Bu and Judy Hanwen Shen and Janardhan Kulkarni", 2021, "Accuracy, interpretability, and differential privacy via explainable boosting", "International Conference on Machine Learning"),
          new Capability[] {Capability.NUMERIC_ATTRIBUTES, Capability.NOMINAL_ATTRIBUTES, Capability.DATE_ATTRIBUTES},
          new Parameter("epsilon", Type.DOUBLE, "1.0", "The privacy budget. Smaller is more private. It takes a number, at least 0.001 and at most 1e+06."),
          new Parameter("bounds", Type.TEXT, "", "Public bounds, which must not be read from the data. Values outside them are clipped. For an experiment, data reads them from the rows, and nothing is then promised. It takes LOW:HIGH for all attributes, or NAME=LOW:HIGH,... with dates as 2020-12-31."),
          new Parameter("max-rows", Type.INT, "", "With person, how many of each person's rows are used, chosen at random. The noise grows in proportion. By default 1. It must not be read from the data. It takes a whole number, at least 1 and at most 1000."),
          new Parameter("bounds-share", Type.DOUBLE, "", "The share of the budget that estimates bounds, if any were not given. By default it follows from a noisy count of the rows: the fewer, the more. It takes a number, at least 0.01 and at most 0.9."),
          new Parameter("delta", Type.DOUBLE, "1.0E-8", "The chance that epsilon fails, which should be far below one over the number of rows. It takes a number, above 0 and at most 0.001."),
          new Parameter("labels", Type.TEXT, "", "Public labels, for attributes whose own were read from the rows. Any other value counts as missing. header vouches for those that the file declares. It takes NAME=LABEL|LABEL...,NAME=..., or header."),
          new Parameter("attributes", Type.TEXT, "", "The attributes to use. The others are left out of the release. It takes attribute names or ranges, such as age,zip or 1,3-5."),
          new Parameter("person", Type.TEXT, "", "The attribute that tells whose row it is, so that the promise is to people and not to rows. It is left out of the release. none lets people have several rows, and promises them less. By default a formal privacy model refuses a table whose identifiers show that. It takes text."),
          new Parameter("keep", Type.TEXT, "", "Identifiers or free text to release all the same. By default they are left out. It takes attribute names or ranges, such as age,zip or 1,3-5."),
          new Parameter("seed", Type.TEXT, "", "Repeat a run exactly, for experiments. Whoever guesses the seed can undo the protection. It takes a whole number."));

  @Override
  protected Declaration declaration() {
    return DECLARATION;
  }

  @Override
  public weka.core.TechnicalInformation getTechnicalInformation() {
    return DECLARATION.citation();
  }

  @Override
  protected boolean takesNumericClass() {
    return true;
  }

  @Override
  protected boolean isPrivate() {
    return true;
  }

  @OptionMetadata(displayName = "epsilon", description = "The privacy budget. Smaller is more private.", displayOrder = 1)
  public double getEpsilon() {
    return Double.parseDouble(option("epsilon"));
  }

  public void setEpsilon(double value) {
    option("epsilon", value);
  }

  public String epsilonTipText() {
    return DECLARATION.help("epsilon");
  }

  @OptionMetadata(displayName = "bounds", description = "Public bounds, which must not be read from the data. Values outside them are clipped. For an experiment, data reads them from the rows, and nothing is then promised.", displayOrder = 2)
  public String getBounds() {
    return option("bounds");
  }

  public void setBounds(String value) {
    option("bounds", value);
  }

  public String boundsTipText() {
    return DECLARATION.help("bounds");
  }

  public void setMaxRows(int value) {
    option("max-rows", value);
  }

  @OptionMetadata(displayName = "maxRows", description = "With person, how many of each person's rows are used, chosen at random. The noise grows in proportion. By default 1. It must not be read from the data.", displayOrder = 3)
  public String getMaxRows() {
    return option("max-rows");
  }

  public void setMaxRows(String value) {
    option("max-rows", value);
  }

  public String maxRowsTipText() {
    return DECLARATION.help("max-rows");
  }

  public void setBoundsShare(double value) {
    option("bounds-share", value);
  }

  @OptionMetadata(displayName = "boundsShare", description = "The share of the budget that estimates bounds, if any were not given. By default it follows from a noisy count of the rows: the fewer, the more.", displayOrder = 4)
  public String getBoundsShare() {
    return option("bounds-share");
  }

  public void setBoundsShare(String value) {
    option("bounds-share", value);
  }

  public String boundsShareTipText() {
    return DECLARATION.help("bounds-share");
  }

  @OptionMetadata(displayName = "delta", description = "The chance that epsilon fails, which should be far below one over the number of rows.", displayOrder = 5)
  public double getDelta() {
    return Double.parseDouble(option("delta"));
  }

  public void setDelta(double value) {
    option("delta", value);
  }

  public String deltaTipText() {
    return DECLARATION.help("delta");
  }

  @OptionMetadata(displayName = "labels", description = "Public labels, for attributes whose own were read from the rows. Any other value counts as missing. header vouches for those that the file declares.", displayOrder = 6)
  public String getLabels() {
    return option("labels");
  }

  public void setLabels(String value) {
    option("labels", value);
  }

  public String labelsTipText() {
    return DECLARATION.help("labels");
  }

  @OptionMetadata(displayName = "attributes", description = "The attributes to use. The others are left out of the release.", displayOrder = 7)
  public String getAttributes() {
    return option("attributes");
  }

  public void setAttributes(String value) {
    option("attributes", value);
  }

  public String attributesTipText() {
    return DECLARATION.help("attributes");
  }

  @OptionMetadata(displayName = "person", description = "The attribute that tells whose row it is, so that the promise is to people and not to rows. It is left out of the release. none lets people have several rows, and promises them less. By default a formal privacy model refuses a table whose identifiers show that.", displayOrder = 8)
  public String getPerson() {
    return option("person");
  }

  public void setPerson(String value) {
    option("person", value);
  }

  public String personTipText() {
    return DECLARATION.help("person");
  }

  @OptionMetadata(displayName = "keep", description = "Identifiers or free text to release all the same. By default they are left out.", displayOrder = 9)
  public String getKeep() {
    return option("keep");
  }

  public void setKeep(String value) {
    option("keep", value);
  }

  public String keepTipText() {
    return DECLARATION.help("keep");
  }

  public void setSeed(int value) {
    option("seed", value);
  }

  @OptionMetadata(displayName = "seed", description = "Repeat a run exactly, for experiments. Whoever guesses the seed can undo the protection.", displayOrder = 10)
  public String getSeed() {
    return option("seed");
  }

  public void setSeed(String value) {
    option("seed", value);
  }

  public String seedTipText() {
    return DECLARATION.help("seed");
  }

  public static void main(String[] arguments) {
    runClassifier(new DPBoost(), arguments);
  }
}
