// Written by scripts/generate.py from weka_ppdm.methods.anonymity.elm.method. Do not edit.
package weka.filters.unsupervised.attribute;

import weka.core.Capabilities.Capability;
import weka.core.OptionMetadata;
import weka.ppdm.Declaration;
import weka.ppdm.Declaration.Parameter;
import weka.ppdm.Declaration.Type;

public class ELMAnonymity extends weka.ppdm.PythonFilter implements weka.core.TechnicalInformationHandler {
  private static final long serialVersionUID = 1L;

  private static final Declaration DECLARATION =
      new Declaration(
          "elm-anonymity",
          "Make a table k-anonymous by ELM-Bagging and seeded k-means.\n\nSeven extreme learning machines vote labels for more rows, the labelled rows start clusters of at least k rows, and each row takes its cluster's means. Use it to study the paper: microaggregate loses less.",
          Declaration.cite("Kunlun Li, Zhe Wang, Juan Zhang, Qian Wu and Song Song", 2013, "SNS privacy protection based on the ELM integration and semi-supervised clustering", "Journal of Hebei University (Natural Science Edition) 33(1)"),
          new Capability[] {Capability.NUMERIC_ATTRIBUTES, Capability.NOMINAL_ATTRIBUTES, Capability.STRING_ATTRIBUTES, Capability.DATE_ATTRIBUTES, Capability.RELATIONAL_ATTRIBUTES},
          new Parameter("k", Type.INT, "5", "The least number of rows that look alike. It takes a whole number, at least 2."),
          new Parameter("l", Type.INT, "", "The least number of distinct sensitive values in a group. 1 asks for nothing, so a group may give its value away. It takes a whole number, at least 1."),
          new Parameter("t", Type.DOUBLE, "", "The greatest distance of a group's sensitive values from the whole table's. It takes a number, at least 0 and below 1."),
          new Parameter("label-rate", Type.DOUBLE, "0.5", "The share of the rows that have a label once the learners have voted. It takes a number, at least 0.1 and at most 1."),
          new Parameter("quasi", Type.TEXT, "", "The quasi-identifiers: what an outsider could know of a person. By default, all numeric, date and nominal attributes but the sensitive ones and a nominal class. A class that is only the last attribute is one too, if it looks like one. It takes attribute names or ranges, such as age,zip or 1,3-5."),
          new Parameter("sensitive", Type.TEXT, "", "What an outsider must not learn. It is released as it is, but no group has just one value of it, unless over half the table has that. With l or t, they hold instead, for each. It takes attribute names or ranges, such as age,zip or 1,3-5."),
          new Parameter("also-sensitive", Type.TEXT, "", "More sensitive attributes, which are treated as if there were no l or t. It takes attribute names or ranges, such as age,zip or 1,3-5."),
          new Parameter("labels", Type.TEXT, "", "An attribute whose values mark rows that belong together, and is missing for the others. By default, a random tenth of the rows are grouped and labelled by their groups. It takes attribute names or ranges, such as age,zip or 1,3-5."),
          new Parameter("person", Type.TEXT, "", "The attribute that tells whose row it is, so that the promise is to people and not to rows. It is left out of the release. none lets people have several rows, and promises them less. By default a formal privacy model refuses a table whose identifiers show that. It takes text."),
          new Parameter("keep-order", Type.BOOLEAN, "false", "Leave the rows in their order, which can give people away."),
          new Parameter("train-only", Type.BOOLEAN, "false", "Protect only the first rows. Later ones, such as a test set's, are then not protected."),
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
  protected weka.core.Capabilities needs() {
    return new weka.ppdm.Needs(this, Integer.MAX_VALUE);
  }

  @OptionMetadata(displayName = "k", description = "The least number of rows that look alike.", displayOrder = 1)
  public int getK() {
    return Integer.parseInt(option("k"));
  }

  public void setK(int value) {
    option("k", value);
  }

  public String kTipText() {
    return DECLARATION.help("k");
  }

  public void setL(int value) {
    option("l", value);
  }

  @OptionMetadata(displayName = "l", description = "The least number of distinct sensitive values in a group. 1 asks for nothing, so a group may give its value away.", displayOrder = 2)
  public String getL() {
    return option("l");
  }

  public void setL(String value) {
    option("l", value);
  }

  public String lTipText() {
    return DECLARATION.help("l");
  }

  public void setT(double value) {
    option("t", value);
  }

  @OptionMetadata(displayName = "t", description = "The greatest distance of a group's sensitive values from the whole table's.", displayOrder = 3)
  public String getT() {
    return option("t");
  }

  public void setT(String value) {
    option("t", value);
  }

  public String tTipText() {
    return DECLARATION.help("t");
  }

  @OptionMetadata(displayName = "labelRate", description = "The share of the rows that have a label once the learners have voted.", displayOrder = 4)
  public double getLabelRate() {
    return Double.parseDouble(option("label-rate"));
  }

  public void setLabelRate(double value) {
    option("label-rate", value);
  }

  public String labelRateTipText() {
    return DECLARATION.help("label-rate");
  }

  @OptionMetadata(displayName = "quasi", description = "The quasi-identifiers: what an outsider could know of a person. By default, all numeric, date and nominal attributes but the sensitive ones and a nominal class. A class that is only the last attribute is one too, if it looks like one.", displayOrder = 5)
  public String getQuasi() {
    return option("quasi");
  }

  public void setQuasi(String value) {
    option("quasi", value);
  }

  public String quasiTipText() {
    return DECLARATION.help("quasi");
  }

  @OptionMetadata(displayName = "sensitive", description = "What an outsider must not learn. It is released as it is, but no group has just one value of it, unless over half the table has that. With l or t, they hold instead, for each.", displayOrder = 6)
  public String getSensitive() {
    return option("sensitive");
  }

  public void setSensitive(String value) {
    option("sensitive", value);
  }

  public String sensitiveTipText() {
    return DECLARATION.help("sensitive");
  }

  @OptionMetadata(displayName = "alsoSensitive", description = "More sensitive attributes, which are treated as if there were no l or t.", displayOrder = 7)
  public String getAlsoSensitive() {
    return option("also-sensitive");
  }

  public void setAlsoSensitive(String value) {
    option("also-sensitive", value);
  }

  public String alsoSensitiveTipText() {
    return DECLARATION.help("also-sensitive");
  }

  @OptionMetadata(displayName = "labels", description = "An attribute whose values mark rows that belong together, and is missing for the others. By default, a random tenth of the rows are grouped and labelled by their groups.", displayOrder = 8)
  public String getLabels() {
    return option("labels");
  }

  public void setLabels(String value) {
    option("labels", value);
  }

  public String labelsTipText() {
    return DECLARATION.help("labels");
  }

  @OptionMetadata(displayName = "person", description = "The attribute that tells whose row it is, so that the promise is to people and not to rows. It is left out of the release. none lets people have several rows, and promises them less. By default a formal privacy model refuses a table whose identifiers show that.", displayOrder = 9)
  public String getPerson() {
    return option("person");
  }

  public void setPerson(String value) {
    option("person", value);
  }

  public String personTipText() {
    return DECLARATION.help("person");
  }

  @OptionMetadata(displayName = "keepOrder", description = "Leave the rows in their order, which can give people away.", displayOrder = 10)
  public boolean getKeepOrder() {
    return Boolean.parseBoolean(option("keep-order"));
  }

  public void setKeepOrder(boolean value) {
    option("keep-order", value);
  }

  public String keepOrderTipText() {
    return DECLARATION.help("keep-order");
  }

  @OptionMetadata(displayName = "trainOnly", description = "Protect only the first rows. Later ones, such as a test set's, are then not protected.", displayOrder = 11)
  public boolean getTrainOnly() {
    return Boolean.parseBoolean(option("train-only"));
  }

  public void setTrainOnly(boolean value) {
    option("train-only", value);
  }

  public String trainOnlyTipText() {
    return DECLARATION.help("train-only");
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
    runFilter(new ELMAnonymity(), arguments);
  }
}
