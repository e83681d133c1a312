// Written by scripts/generate.py from weka_ppdm.methods.estimation.bayes. Do not edit.
package weka.classifiers.bayes;

import weka.core.Capabilities.Capability;
import weka.core.OptionMetadata;
import weka.ppdm.Declaration;
import weka.ppdm.Declaration.Parameter;
import weka.ppdm.Declaration.Type;

public class NoiseAwareBayes extends weka.ppdm.PythonClassifier {
  private static final long serialVersionUID = 1L;

  private static final Declaration DECLARATION =
      new Declaration(
          "noisy-bayes",
          "Learn naive Bayes from a release of local-dp or noise, to predict for raw rows.\n\nIt undoes the noise that the release's Guarantee states, and spends no budget. Rows inside WEKA have lost their Guarantee, so there give either the release's file, or a filter that makes a release of the training rows. Test rows are taken to be raw.",
          null,
          new Capability[] {Capability.NUMERIC_ATTRIBUTES, Capability.NOMINAL_ATTRIBUTES, Capability.DATE_ATTRIBUTES},
          new Parameter("release", Type.TEXT, "", "The file of the release that the training rows come from, if they have no Guarantee. It takes the path of a file."),
          new Parameter("keep", Type.TEXT, "", "Identifiers or free text to release all the same. By default they are left out. It takes attribute names or ranges, such as age,zip or 1,3-5."),
          new Parameter("filter", Type.TEXT, "", "A filter that protects raw training rows first, and so spends its epsilon at each fit. It takes LocalDPNoise or AdditiveNoise with options, as in LocalDPNoise -epsilon 4."));

  @Override
  protected Declaration declaration() {
    return DECLARATION;
  }

  public void setRelease(String value) {
    option("release", value);
  }

  @OptionMetadata(displayName = "release", description = "The file of the release that the training rows come from, if they have no Guarantee.", displayOrder = 1)
  @weka.gui.FilePropertyMetadata(fileChooserDialogType = 0, directoriesOnly = false)
  public java.io.File getRelease() {
    return new java.io.File(option("release"));
  }

  public void setRelease(java.io.File value) {
    option("release", value);
  }

  public String releaseTipText() {
    return DECLARATION.help("release");
  }

  @OptionMetadata(displayName = "keep", description = "Identifiers or free text to release all the same. By default they are left out.", displayOrder = 2)
  public String getKeep() {
    return option("keep");
  }

  public void setKeep(String value) {
    option("keep", value);
  }

  public String keepTipText() {
    return DECLARATION.help("keep");
  }

  @OptionMetadata(displayName = "filter", description = "A filter that protects raw training rows first, and so spends its epsilon at each fit.", displayOrder = 3)
  public String getFilter() {
    return option("filter");
  }

  public void setFilter(String value) {
    option("filter", value);
  }

  public String filterTipText() {
    return DECLARATION.help("filter");
  }

  public static void main(String[] arguments) {
    runClassifier(new NoiseAwareBayes(), arguments);
  }
}
