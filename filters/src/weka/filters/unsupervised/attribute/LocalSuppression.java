// Written by scripts/generate.py from weka_ppdm.methods.anonymity.suppression.method. Do not edit.
package weka.filters.unsupervised.attribute;

import weka.core.Capabilities.Capability;
import weka.core.OptionMetadata;
import weka.ppdm.Declaration;
import weka.ppdm.Declaration.Parameter;
import weka.ppdm.Declaration.Type;

public class LocalSuppression extends weka.ppdm.PythonFilter {
  private static final long serialVersionUID = 1L;

  private static final Declaration DECLARATION =
      new Declaration(
          "suppress",
          "k-anonymity by blanking few cells, so that every value that stays is true.\n\nIt suits labels and codes. Put measurements in bands first, or most of them are blanked.",
          null,
          new Capability[] {Capability.NUMERIC_ATTRIBUTES, Capability.NOMINAL_ATTRIBUTES, Capability.STRING_ATTRIBUTES, Capability.DATE_ATTRIBUTES, Capability.RELATIONAL_ATTRIBUTES},
          new Parameter("k", Type.INT, "5", "The least number of rows that look alike. It takes a whole number, at least 2."),
          new Parameter("l", Type.INT, "", "The least number of distinct sensitive values in a group. 1 asks for nothing, so a group may give its value away. It takes a whole number, at least 1."),
          new Parameter("t", Type.DOUBLE, "", "The greatest distance of a group's sensitive values from the whole table's. It takes a number, at least 0 and below 1."),
          new Parameter("priority", Type.TEXT, "", "The quasi-identifiers to spare, the most valued first. One is blanked only where blanking the less valued did not do. It takes attribute names, such as sex,age."),
          new Parameter("blanks", Type.TEXT, "own", "own takes a blank for a value of its own. any lets it match every value, as sdcMicro does: that blanks fewer cells, but is weaker than k-anonymity. It takes one of own, any.", "own", "any"),
          new Parameter("quasi", Type.TEXT, "", "The quasi-identifiers: what an outsider could know of a person. By default, all numeric, date and nominal attributes but the sensitive ones and a nominal class. A class that is only the last attribute is one too, if it looks like one. It takes attribute names or ranges, such as age,zip or 1,3-5."),
          new Parameter("sensitive", Type.TEXT, "", "What an outsider must not learn. It is released as it is, but no group has just one value of it, unless over half the table has that. With l or t, they hold instead, for each. It takes attribute names or ranges, such as age,zip or 1,3-5."),
          new Parameter("also-sensitive", Type.TEXT, "", "More sensitive attributes, which are treated as if there were no l or t. It takes attribute names or ranges, such as age,zip or 1,3-5."),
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

  @OptionMetadata(displayName = "priority", description = "The quasi-identifiers to spare, the most valued first. One is blanked only where blanking the less valued did not do.", displayOrder = 4)
  public String getPriority() {
    return option("priority");
  }

  public void setPriority(String value) {
    option("priority", value);
  }

  public String priorityTipText() {
    return DECLARATION.help("priority");
  }

  public void setBlanks(String value) {
    option("blanks", value);
  }

  @OptionMetadata(displayName = "blanks", description = "own takes a blank for a value of its own. any lets it match every value, as sdcMicro does: that blanks fewer cells, but is weaker than k-anonymity.", displayOrder = 5)
  public weka.core.SelectedTag getBlanks() {
    return DECLARATION.choice("blanks", option("blanks"));
  }

  public void setBlanks(weka.core.SelectedTag value) {
    option("blanks", Declaration.chosen(value));
  }

  public String blanksTipText() {
    return DECLARATION.help("blanks");
  }

  @OptionMetadata(displayName = "quasi", description = "The quasi-identifiers: what an outsider could know of a person. By default, all numeric, date and nominal attributes but the sensitive ones and a nominal class. A class that is only the last attribute is one too, if it looks like one.", displayOrder = 6)
  public String getQuasi() {
    return option("quasi");
  }

  public void setQuasi(String value) {
    option("quasi", value);
  }

  public String quasiTipText() {
    return DECLARATION.help("quasi");
  }

  @OptionMetadata(displayName = "sensitive", description = "What an outsider must not learn. It is released as it is, but no group has just one value of it, unless over half the table has that. With l or t, they hold instead, for each.", displayOrder = 7)
  public String getSensitive() {
    return option("sensitive");
  }

  public void setSensitive(String value) {
    option("sensitive", value);
  }

  public String sensitiveTipText() {
    return DECLARATION.help("sensitive");
  }

  @OptionMetadata(displayName = "alsoSensitive", description = "More sensitive attributes, which are treated as if there were no l or t.", displayOrder = 8)
  public String getAlsoSensitive() {
    return option("also-sensitive");
  }

  public void setAlsoSensitive(String value) {
    option("also-sensitive", value);
  }

  public String alsoSensitiveTipText() {
    return DECLARATION.help("also-sensitive");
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
    runFilter(new LocalSuppression(), arguments);
  }
}
