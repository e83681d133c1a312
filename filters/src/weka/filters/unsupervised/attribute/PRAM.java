// Written by scripts/generate.py from weka_ppdm.methods.perturbation.pram. Do not edit.
package weka.filters.unsupervised.attribute;

import weka.core.Capabilities.Capability;
import weka.core.OptionMetadata;
import weka.ppdm.Declaration;
import weka.ppdm.Declaration.Parameter;
import weka.ppdm.Declaration.Type;

public class PRAM extends weka.ppdm.PythonFilter implements weka.core.TechnicalInformationHandler {
  private static final long serialVersionUID = 1L;

  private static final Declaration DECLARATION =
      new Declaration(
          "pram",
          "Replace some labels at random, so that no one label is certain and counts stay near.\n\nIt is a heuristic, and most labels stay true. For a formal promise, use local-dp.",
          Declaration.cite("J. M. Gouweleeuw and P. Kooiman and L. C. R. J. Willenborg and P.-P. de Wolf", 1998, "Post Randomisation for Statistical Disclosure Control: Theory and Implementation", "Journal of Official Statistics"),
          new Capability[] {Capability.NUMERIC_ATTRIBUTES, Capability.NOMINAL_ATTRIBUTES, Capability.STRING_ATTRIBUTES, Capability.DATE_ATTRIBUTES, Capability.RELATIONAL_ATTRIBUTES},
          new Parameter("retain", Type.DOUBLE, "0.8", "The chance that a label is left alone. Otherwise one is drawn, which may be the same. It takes a number, above 0 and below 1."),
          new Parameter("matrix", Type.TEXT, "invariant", "invariant draws labels about as often as the rows have them, so that expected counts stay. uniform draws all equally often, which hides rare labels better. It takes one of invariant, uniform.", "invariant", "uniform"),
          new Parameter("attributes", Type.TEXT, "", "The nominal attributes to protect. By default all are, a nominal class included. It takes attribute names or ranges, such as age,zip or 1,3-5."),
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
    return new weka.ppdm.Needs(this, Integer.MAX_VALUE, weka.core.Attribute.NOMINAL);
  }

  @OptionMetadata(displayName = "retain", description = "The chance that a label is left alone. Otherwise one is drawn, which may be the same.", displayOrder = 1)
  public double getRetain() {
    return Double.parseDouble(option("retain"));
  }

  public void setRetain(double value) {
    option("retain", value);
  }

  public String retainTipText() {
    return DECLARATION.help("retain");
  }

  public void setMatrix(String value) {
    option("matrix", value);
  }

  @OptionMetadata(displayName = "matrix", description = "invariant draws labels about as often as the rows have them, so that expected counts stay. uniform draws all equally often, which hides rare labels better.", displayOrder = 2)
  public weka.core.SelectedTag getMatrix() {
    return DECLARATION.choice("matrix", option("matrix"));
  }

  public void setMatrix(weka.core.SelectedTag value) {
    option("matrix", Declaration.chosen(value));
  }

  public String matrixTipText() {
    return DECLARATION.help("matrix");
  }

  @OptionMetadata(displayName = "attributes", description = "The nominal attributes to protect. By default all are, a nominal class included.", displayOrder = 3)
  public String getAttributes() {
    return option("attributes");
  }

  public void setAttributes(String value) {
    option("attributes", value);
  }

  public String attributesTipText() {
    return DECLARATION.help("attributes");
  }

  @OptionMetadata(displayName = "person", description = "The attribute that tells whose row it is, so that the promise is to people and not to rows. It is left out of the release. none lets people have several rows, and promises them less. By default a formal privacy model refuses a table whose identifiers show that.", displayOrder = 4)
  public String getPerson() {
    return option("person");
  }

  public void setPerson(String value) {
    option("person", value);
  }

  public String personTipText() {
    return DECLARATION.help("person");
  }

  @OptionMetadata(displayName = "trainOnly", description = "Protect only the first rows. Later ones, such as a test set's, are then not protected.", displayOrder = 5)
  public boolean getTrainOnly() {
    return Boolean.parseBoolean(option("train-only"));
  }

  public void setTrainOnly(boolean value) {
    option("train-only", value);
  }

  public String trainOnlyTipText() {
    return DECLARATION.help("train-only");
  }

  @OptionMetadata(displayName = "keep", description = "Identifiers or free text to release all the same. By default they are left out.", displayOrder = 6)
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

  @OptionMetadata(displayName = "seed", description = "Repeat a run exactly, for experiments. Whoever guesses the seed can undo the protection.", displayOrder = 7)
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
    runFilter(new PRAM(), arguments);
  }
}
