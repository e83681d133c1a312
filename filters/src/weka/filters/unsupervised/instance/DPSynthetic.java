// Written by scripts/generate.py from weka_ppdm.methods.differential.synthetic.method. Do not edit.
package weka.filters.unsupervised.instance;

import weka.core.Capabilities.Capability;
import weka.core.OptionMetadata;
import weka.ppdm.Declaration;
import weka.ppdm.Declaration.Parameter;
import weka.ppdm.Declaration.Type;

public class DPSynthetic extends weka.ppdm.PythonFilter implements weka.core.TechnicalInformationHandler {
  private static final long serialVersionUID = 1L;

  private static final Declaration DECLARATION =
      new Declaration(
          "dp-synthetic",
          "Replace the rows by new ones, drawn from a differentially private model of the table.\n\nThe new rows have the same attributes, the class included, so any scheme can mine them. It needs thousands of rows to be accurate.",
          Declaration.cite("Ryan McKenna and Brett Mullins and Daniel Sheldon and Gerome Miklau", 2022, "AIM: an adaptive and iterative mechanism for differentially private synthetic data", "Proceedings of the VLDB Endowment"),
          new Capability[] {Capability.NUMERIC_ATTRIBUTES, Capability.NOMINAL_ATTRIBUTES, Capability.DATE_ATTRIBUTES},
          new Parameter("epsilon", Type.DOUBLE, "1.0", "The privacy budget. Smaller is more private. It takes a number, at least 0.001 and at most 1e+06."),
          new Parameter("bounds", Type.TEXT, "", "Public bounds, which must not be read from the data. Values outside them are clipped. For an experiment, data reads them from the rows, and nothing is then promised. It takes LOW:HIGH for all attributes, or NAME=LOW:HIGH,... with dates as 2020-12-31."),
          new Parameter("max-rows", Type.INT, "", "With person, how many of each person's rows are used, chosen at random. The noise grows in proportion. By default 1. It must not be read from the data. It takes a whole number, at least 1 and at most 1000."),
          new Parameter("bounds-share", Type.DOUBLE, "", "The share of the budget that estimates bounds, if any were not given. By default it follows from a noisy count of the rows: the fewer, the more. It takes a number, at least 0.01 and at most 0.9."),
          new Parameter("delta", Type.DOUBLE, "", "The chance that epsilon fails, which should be far below one over the number of rows. It allows Gaussian noise, which is smaller, and labels that come from the rows. By default 1e-08 if there are such labels, and else 0. It takes a number, at least 0 and at most 0.001."),
          new Parameter("labels", Type.TEXT, "", "Public labels, for attributes whose own were read from the rows. Any other value counts as missing. header vouches for those that the file declares. It takes NAME=LABEL|LABEL...,NAME=..., or header."),
          new Parameter("rule", Type.TEXT, "", "What every row obeys, as in \"0 <= discharged - admitted <= 90\" or \"not (sex = M and pregnant = yes)\". It is public, so it must not be read from the data. It takes text."),
          new Parameter("rows", Type.INT, "", "How many rows to draw. By default, a noisy count of the input's. It takes a whole number, at least 1 and at most 1e+09."),
          new Parameter("attributes", Type.TEXT, "", "The attributes to use. The others are left out of the release. It takes attribute names or ranges, such as age,zip or 1,3-5."),
          new Parameter("person", Type.TEXT, "", "The attribute that tells whose row it is, so that the promise is to people and not to rows. It is left out of the release. none lets people have several rows, and promises them less. By default a formal privacy model refuses a table whose identifiers show that. It takes text."),
          new Parameter("later", Type.TEXT, "refuse", "What to do with later rows, such as a test set's. pass leaves them raw, for testing. It takes one of refuse, pass.", "refuse", "pass"),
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
  protected boolean makesNewRows() {
    return true;
  }

  @Override
  protected weka.core.Capabilities needs() {
    return new weka.ppdm.Needs(this, 200);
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

  public void setDelta(double value) {
    option("delta", value);
  }

  @OptionMetadata(displayName = "delta", description = "The chance that epsilon fails, which should be far below one over the number of rows. It allows Gaussian noise, which is smaller, and labels that come from the rows. By default 1e-08 if there are such labels, and else 0.", displayOrder = 5)
  public String getDelta() {
    return option("delta");
  }

  public void setDelta(String value) {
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

  @OptionMetadata(displayName = "rule", description = "What every row obeys, as in \"0 <= discharged - admitted <= 90\" or \"not (sex = M and pregnant = yes)\". It is public, so it must not be read from the data.", displayOrder = 7)
  public String getRule() {
    return option("rule");
  }

  public void setRule(String value) {
    option("rule", value);
  }

  public String ruleTipText() {
    return DECLARATION.help("rule");
  }

  public void setRows(int value) {
    option("rows", value);
  }

  @OptionMetadata(displayName = "rows", description = "How many rows to draw. By default, a noisy count of the input's.", displayOrder = 8)
  public String getRows() {
    return option("rows");
  }

  public void setRows(String value) {
    option("rows", value);
  }

  public String rowsTipText() {
    return DECLARATION.help("rows");
  }

  @OptionMetadata(displayName = "attributes", description = "The attributes to use. The others are left out of the release.", displayOrder = 9)
  public String getAttributes() {
    return option("attributes");
  }

  public void setAttributes(String value) {
    option("attributes", value);
  }

  public String attributesTipText() {
    return DECLARATION.help("attributes");
  }

  @OptionMetadata(displayName = "person", description = "The attribute that tells whose row it is, so that the promise is to people and not to rows. It is left out of the release. none lets people have several rows, and promises them less. By default a formal privacy model refuses a table whose identifiers show that.", displayOrder = 10)
  public String getPerson() {
    return option("person");
  }

  public void setPerson(String value) {
    option("person", value);
  }

  public String personTipText() {
    return DECLARATION.help("person");
  }

  public void setLater(String value) {
    option("later", value);
  }

  @OptionMetadata(displayName = "later", description = "What to do with later rows, such as a test set's. pass leaves them raw, for testing.", displayOrder = 11)
  public weka.core.SelectedTag getLater() {
    return DECLARATION.choice("later", option("later"));
  }

  public void setLater(weka.core.SelectedTag value) {
    option("later", Declaration.chosen(value));
  }

  public String laterTipText() {
    return DECLARATION.help("later");
  }

  @OptionMetadata(displayName = "keep", description = "Identifiers or free text to release all the same. By default they are left out.", displayOrder = 12)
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

  @OptionMetadata(displayName = "seed", description = "Repeat a run exactly, for experiments. Whoever guesses the seed can undo the protection.", displayOrder = 13)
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
    runFilter(new DPSynthetic(), arguments);
  }
}
