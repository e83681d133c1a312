// Written by scripts/generate.py from weka_ppdm.methods.perturbation.guarded.method. Do not edit.
package weka.filters.unsupervised.attribute;

import weka.core.Capabilities.Capability;
import weka.core.OptionMetadata;
import weka.ppdm.Declaration;
import weka.ppdm.Declaration.Parameter;
import weka.ppdm.Declaration.Type;

public class GuardedRD extends weka.ppdm.PythonFilter {
  private static final long serialVersionUID = 1L;

  private static final Declaration DECLARATION =
      new Declaration(
          "guarded-rd",
          "Redraw each row among rows like it, so that clusters and classes can still be mined.\n\nThe rows of each cluster and class are cut into small cells. A row is replaced by a draw from its cell, and is drawn again until it lies well clear of every other cluster.",
          null,
          new Capability[] {Capability.NUMERIC_ATTRIBUTES, Capability.NOMINAL_ATTRIBUTES, Capability.STRING_ATTRIBUTES, Capability.DATE_ATTRIBUTES, Capability.RELATIONAL_ATTRIBUTES},
          new Parameter("clusters", Type.INT, "", "The number of clusters that the analyst will look for. By default it is chosen from the data. It takes a whole number, at least 1 and at most 1000."),
          new Parameter("group-size", Type.INT, "20", "The fewest rows in a cell. More hide a row better, and fewer keep more detail. A rare class may have a cell of a quarter as many, and at least 5. It takes a whole number, at least 5."),
          new Parameter("strength", Type.DOUBLE, "1.0", "How much of a row's place in its cell is replaced by noise. At 1, all of it is. It takes a number, above 0 and at most 1."),
          new Parameter("margin", Type.DOUBLE, "", "How far rows keep from the border between two clusters, as a share of the distance between their centres. By default it is 0.1. It grows if need be. It takes a number, at least 0 and below 0.5."),
          new Parameter("attributes", Type.TEXT, "", "The attributes to redraw. By default all numeric, nominal and date ones are. A nominal class stays as it is. It takes attribute names or ranges, such as age,zip or 1,3-5."),
          new Parameter("person", Type.TEXT, "", "The attribute that tells whose row it is, so that the promise is to people and not to rows. It is left out of the release. none lets people have several rows, and promises them less. By default a formal privacy model refuses a table whose identifiers show that. It takes text."),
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

  public void setClusters(int value) {
    option("clusters", value);
  }

  @OptionMetadata(displayName = "clusters", description = "The number of clusters that the analyst will look for. By default it is chosen from the data.", displayOrder = 1)
  public String getClusters() {
    return option("clusters");
  }

  public void setClusters(String value) {
    option("clusters", value);
  }

  public String clustersTipText() {
    return DECLARATION.help("clusters");
  }

  @OptionMetadata(displayName = "groupSize", description = "The fewest rows in a cell. More hide a row better, and fewer keep more detail. A rare class may have a cell of a quarter as many, and at least 5.", displayOrder = 2)
  public int getGroupSize() {
    return Integer.parseInt(option("group-size"));
  }

  public void setGroupSize(int value) {
    option("group-size", value);
  }

  public String groupSizeTipText() {
    return DECLARATION.help("group-size");
  }

  @OptionMetadata(displayName = "strength", description = "How much of a row's place in its cell is replaced by noise. At 1, all of it is.", displayOrder = 3)
  public double getStrength() {
    return Double.parseDouble(option("strength"));
  }

  public void setStrength(double value) {
    option("strength", value);
  }

  public String strengthTipText() {
    return DECLARATION.help("strength");
  }

  public void setMargin(double value) {
    option("margin", value);
  }

  @OptionMetadata(displayName = "margin", description = "How far rows keep from the border between two clusters, as a share of the distance between their centres. By default it is 0.1. It grows if need be.", displayOrder = 4)
  public String getMargin() {
    return option("margin");
  }

  public void setMargin(String value) {
    option("margin", value);
  }

  public String marginTipText() {
    return DECLARATION.help("margin");
  }

  @OptionMetadata(displayName = "attributes", description = "The attributes to redraw. By default all numeric, nominal and date ones are. A nominal class stays as it is.", displayOrder = 5)
  public String getAttributes() {
    return option("attributes");
  }

  public void setAttributes(String value) {
    option("attributes", value);
  }

  public String attributesTipText() {
    return DECLARATION.help("attributes");
  }

  @OptionMetadata(displayName = "person", description = "The attribute that tells whose row it is, so that the promise is to people and not to rows. It is left out of the release. none lets people have several rows, and promises them less. By default a formal privacy model refuses a table whose identifiers show that.", displayOrder = 6)
  public String getPerson() {
    return option("person");
  }

  public void setPerson(String value) {
    option("person", value);
  }

  public String personTipText() {
    return DECLARATION.help("person");
  }

  @OptionMetadata(displayName = "trainOnly", description = "Protect only the first rows. Later ones, such as a test set's, are then not protected.", displayOrder = 7)
  public boolean getTrainOnly() {
    return Boolean.parseBoolean(option("train-only"));
  }

  public void setTrainOnly(boolean value) {
    option("train-only", value);
  }

  public String trainOnlyTipText() {
    return DECLARATION.help("train-only");
  }

  @OptionMetadata(displayName = "keep", description = "Identifiers or free text to release all the same. By default they are left out.", displayOrder = 8)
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

  @OptionMetadata(displayName = "seed", description = "Repeat a run exactly, for experiments. Whoever guesses the seed can undo the protection.", displayOrder = 9)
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
    runFilter(new GuardedRD(), arguments);
  }
}
