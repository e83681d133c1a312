// Written by scripts/generate.py from weka_ppdm.methods.perturbation.rd. Do not edit.
package weka.filters.unsupervised.attribute;

import weka.core.Capabilities.Capability;
import weka.core.OptionMetadata;
import weka.ppdm.Declaration;
import weka.ppdm.Declaration.Parameter;
import weka.ppdm.Declaration.Type;

public class RDPerturbation extends weka.ppdm.PythonFilter implements weka.core.TechnicalInformationHandler {
  private static final long serialVersionUID = 1L;

  private static final Declaration DECLARATION =
      new Declaration(
          "rd",
          "Add Gaussian noise, then fold each row back into its cluster's ring.\n\nA cluster's ring runs from its nearest to its farthest member's distance from the centre. Rings overlap, so rows still change clusters: guarded-rd keeps them.",
          Declaration.cite("Si-bo Wang and Su-ping Bai", 2011, "A new K-mean mining algorithm for privacy protection", "Journal of Changchun University 21(10)"),
          new Capability[] {Capability.NUMERIC_ATTRIBUTES, Capability.NOMINAL_ATTRIBUTES, Capability.STRING_ATTRIBUTES, Capability.DATE_ATTRIBUTES, Capability.RELATIONAL_ATTRIBUTES},
          new Parameter("clusters", Type.INT, "", "The number of clusters that the analyst will look for. By default it is chosen from the data. It takes a whole number, at least 1 and at most 1000."),
          new Parameter("variance", Type.DOUBLE, "", "The variance (not the standard deviation) of the Gaussian noise, in the data's units unless scale is on. Unset, it is 0.2 of each attribute's own variance. It takes a number, above 0 and at most 1e+100."),
          new Parameter("scale", Type.BOOLEAN, "false", "Measure each attribute in its own standard deviations, even if a variance is given."),
          new Parameter("attributes", Type.TEXT, "", "The numeric attributes to protect. By default all are, a numeric class included. It takes attribute names or ranges, such as age,zip or 1,3-5."),
          new Parameter("person", Type.TEXT, "", "The attribute that tells whose row it is, so that the promise is to people and not to rows. It is left out of the release. none lets people have several rows, and promises them less. By default a formal privacy model refuses a table whose identifiers show that. It takes text."),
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
    return new weka.ppdm.Needs(this, Integer.MAX_VALUE, weka.core.Attribute.NUMERIC);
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

  public void setVariance(double value) {
    option("variance", value);
  }

  @OptionMetadata(displayName = "variance", description = "The variance (not the standard deviation) of the Gaussian noise, in the data's units unless scale is on. Unset, it is 0.2 of each attribute's own variance.", displayOrder = 2)
  public String getVariance() {
    return option("variance");
  }

  public void setVariance(String value) {
    option("variance", value);
  }

  public String varianceTipText() {
    return DECLARATION.help("variance");
  }

  @OptionMetadata(displayName = "scale", description = "Measure each attribute in its own standard deviations, even if a variance is given.", displayOrder = 3)
  public boolean getScale() {
    return Boolean.parseBoolean(option("scale"));
  }

  public void setScale(boolean value) {
    option("scale", value);
  }

  public String scaleTipText() {
    return DECLARATION.help("scale");
  }

  @OptionMetadata(displayName = "attributes", description = "The numeric attributes to protect. By default all are, a numeric class included.", displayOrder = 4)
  public String getAttributes() {
    return option("attributes");
  }

  public void setAttributes(String value) {
    option("attributes", value);
  }

  public String attributesTipText() {
    return DECLARATION.help("attributes");
  }

  @OptionMetadata(displayName = "person", description = "The attribute that tells whose row it is, so that the promise is to people and not to rows. It is left out of the release. none lets people have several rows, and promises them less. By default a formal privacy model refuses a table whose identifiers show that.", displayOrder = 5)
  public String getPerson() {
    return option("person");
  }

  public void setPerson(String value) {
    option("person", value);
  }

  public String personTipText() {
    return DECLARATION.help("person");
  }

  @OptionMetadata(displayName = "trainOnly", description = "Protect only the first rows. Later ones, such as a test set's, are then not protected.", displayOrder = 6)
  public boolean getTrainOnly() {
    return Boolean.parseBoolean(option("train-only"));
  }

  public void setTrainOnly(boolean value) {
    option("train-only", value);
  }

  public String trainOnlyTipText() {
    return DECLARATION.help("train-only");
  }

  @OptionMetadata(displayName = "keep", description = "Identifiers or free text to release all the same. By default they are left out.", displayOrder = 7)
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

  @OptionMetadata(displayName = "seed", description = "Repeat a run exactly, for experiments. Whoever guesses the seed can undo the protection.", displayOrder = 8)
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
    runFilter(new RDPerturbation(), arguments);
  }
}
