// Written by scripts/generate.py from weka_ppdm.methods.differential.kmeans. Do not edit.
package weka.clusterers;

import weka.core.Capabilities.Capability;
import weka.core.OptionMetadata;
import weka.ppdm.Declaration;
import weka.ppdm.Declaration.Parameter;
import weka.ppdm.Declaration.Type;

public class DPKMeans extends weka.ppdm.PythonClusterer {
  private static final long serialVersionUID = 1L;

  private static final Declaration DECLARATION =
      new Declaration(
          "dp-kmeans",
          "Find k-means centres with differential privacy.\n\nThe release has one row for each centre, with its noisy size as the row's weight. By default it uses the numeric attributes but the class, each scaled by its bounds.",
          null,
          new Capability[] {Capability.NUMERIC_ATTRIBUTES, Capability.NOMINAL_ATTRIBUTES, Capability.DATE_ATTRIBUTES},
          new Parameter("epsilon", Type.DOUBLE, "1.0", "The privacy budget. Smaller is more private. It takes a number, at least 0.001 and at most 1e+06."),
          new Parameter("bounds", Type.TEXT, "", "Public bounds, which must not be read from the data. Values outside them are clipped. For an experiment, data reads them from the rows, and nothing is then promised. It takes LOW:HIGH for all attributes, or NAME=LOW:HIGH,... with dates as 2020-12-31."),
          new Parameter("max-rows", Type.INT, "", "With person, how many of each person's rows are used, chosen at random. The noise grows in proportion. By default 1. It must not be read from the data. It takes a whole number, at least 1 and at most 1000."),
          new Parameter("bounds-share", Type.DOUBLE, "", "The share of the budget that estimates bounds, if any were not given. By default it follows from a noisy count of the rows: the fewer, the more. It takes a number, at least 0.01 and at most 0.9."),
          new Parameter("clusters", Type.INT, "2", "The number of centres. It takes a whole number, at least 1 and at most 1000."),
          new Parameter("algorithm", Type.TEXT, "auto", "auto is the most accurate. The others are readings of papers. It takes one of auto, lloyd, subsets, plusplus, grid, outliers.", "auto", "lloyd", "subsets", "plusplus", "grid", "outliers"),
          new Parameter("schedule", Type.TEXT, "uniform", "How the papers' algorithms share epsilon over their rounds. It takes one of uniform, halving.", "uniform", "halving"),
          new Parameter("attributes", Type.TEXT, "", "The attributes to use. The others are left out of the release. It takes attribute names or ranges, such as age,zip or 1,3-5."),
          new Parameter("person", Type.TEXT, "", "The attribute that tells whose row it is, so that the promise is to people and not to rows. It is left out of the release. none lets people have several rows, and promises them less. By default a formal privacy model refuses a table whose identifiers show that. It takes text."),
          new Parameter("keep", Type.TEXT, "", "Identifiers or free text to release all the same. By default they are left out. It takes attribute names or ranges, such as age,zip or 1,3-5."),
          new Parameter("seed", Type.TEXT, "", "Repeat a run exactly, for experiments. Whoever guesses the seed can undo the protection. It takes a whole number."));

  @Override
  protected Declaration declaration() {
    return DECLARATION;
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

  @OptionMetadata(displayName = "clusters", description = "The number of centres.", displayOrder = 5)
  public int getClusters() {
    return Integer.parseInt(option("clusters"));
  }

  public void setClusters(int value) {
    option("clusters", value);
  }

  public String clustersTipText() {
    return DECLARATION.help("clusters");
  }

  public void setAlgorithm(String value) {
    option("algorithm", value);
  }

  @OptionMetadata(displayName = "algorithm", description = "auto is the most accurate. The others are readings of papers.", displayOrder = 6)
  public weka.core.SelectedTag getAlgorithm() {
    return DECLARATION.choice("algorithm", option("algorithm"));
  }

  public void setAlgorithm(weka.core.SelectedTag value) {
    option("algorithm", Declaration.chosen(value));
  }

  public String algorithmTipText() {
    return DECLARATION.help("algorithm");
  }

  public void setSchedule(String value) {
    option("schedule", value);
  }

  @OptionMetadata(displayName = "schedule", description = "How the papers' algorithms share epsilon over their rounds.", displayOrder = 7)
  public weka.core.SelectedTag getSchedule() {
    return DECLARATION.choice("schedule", option("schedule"));
  }

  public void setSchedule(weka.core.SelectedTag value) {
    option("schedule", Declaration.chosen(value));
  }

  public String scheduleTipText() {
    return DECLARATION.help("schedule");
  }

  @OptionMetadata(displayName = "attributes", description = "The attributes to use. The others are left out of the release.", displayOrder = 8)
  public String getAttributes() {
    return option("attributes");
  }

  public void setAttributes(String value) {
    option("attributes", value);
  }

  public String attributesTipText() {
    return DECLARATION.help("attributes");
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

  @OptionMetadata(displayName = "keep", description = "Identifiers or free text to release all the same. By default they are left out.", displayOrder = 10)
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

  @OptionMetadata(displayName = "seed", description = "Repeat a run exactly, for experiments. Whoever guesses the seed can undo the protection.", displayOrder = 11)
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
    runClusterer(new DPKMeans(), arguments);
  }
}
