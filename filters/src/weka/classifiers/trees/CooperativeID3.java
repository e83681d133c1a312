// Written by scripts/generate.py from weka_ppdm.methods.cooperative.classifier. Do not edit.
package weka.classifiers.trees;

import weka.core.Capabilities.Capability;
import weka.core.OptionMetadata;
import weka.ppdm.Declaration;
import weka.ppdm.Declaration.Parameter;
import weka.ppdm.Declaration.Type;

public class CooperativeID3 extends weka.ppdm.PythonClassifier {
  private static final long serialVersionUID = 1L;

  private static final Declaration DECLARATION =
      new Declaration(
          "tree",
          "Simulate owners who learn one ID3 tree from their counts, or load a tree that real ones made.\n\nA simulation is for experiments. It protects nothing, since it has all the rows. It deals them out to the parties, who follow the real protocol (Liu, 2009) inside one process. The tree is that of the pooled rows, whatever the parties and the protocol. The outer bins take the values that lie beyond them. Without bounds, those of the rows are cut into bins.",
          null,
          new Capability[] {Capability.NUMERIC_ATTRIBUTES, Capability.NOMINAL_ATTRIBUTES, Capability.DATE_ATTRIBUTES},
          new Parameter("protocol", Type.TEXT, "masked", "masked hides each party's counts inside their sum, and needs three parties. paper sends them in the clear. It takes one of masked, paper.", "masked", "paper"),
          new Parameter("criterion", Type.TEXT, "gain", "How a split is chosen. It takes one of gain, gain-ratio.", "gain", "gain-ratio"),
          new Parameter("min-leaf", Type.INT, "5", "The tree holds no count of a branch with fewer rows. 1 gives the tree of Id3. It takes a whole number, at least 1."),
          new Parameter("max-depth", Type.INT, "", "The most tests on the way to a leaf. It takes a whole number, at least 1 and at most 200."),
          new Parameter("bins", Type.TEXT, "", "Public bins of numbers and dates, as age=0:18:65:120, or how many to cut the bounds into. By default, 10. It takes EDGE:EDGE:... or a number of equal bins, for all attributes or as NAME=...,NAME=...."),
          new Parameter("bounds", Type.TEXT, "", "Public bounds of numbers and dates. It takes LOW:HIGH for all attributes, or NAME=LOW:HIGH,... with dates as 2020-12-31."),
          new Parameter("parties", Type.INT, "3", "The number of owners to simulate. It takes a whole number, at least 2 and at most 32."),
          new Parameter("tree", Type.TEXT, "", "A saved tree, to load in place of learning. The rows and the other options are not used. It takes the path of a file."),
          new Parameter("keep", Type.TEXT, "", "Identifiers or free text to release all the same. By default they are left out. It takes attribute names or ranges, such as age,zip or 1,3-5."));

  @Override
  protected Declaration declaration() {
    return DECLARATION;
  }

  public void setProtocol(String value) {
    option("protocol", value);
  }

  @OptionMetadata(displayName = "protocol", description = "masked hides each party's counts inside their sum, and needs three parties. paper sends them in the clear.", displayOrder = 1)
  public weka.core.SelectedTag getProtocol() {
    return DECLARATION.choice("protocol", option("protocol"));
  }

  public void setProtocol(weka.core.SelectedTag value) {
    option("protocol", Declaration.chosen(value));
  }

  public String protocolTipText() {
    return DECLARATION.help("protocol");
  }

  public void setCriterion(String value) {
    option("criterion", value);
  }

  @OptionMetadata(displayName = "criterion", description = "How a split is chosen.", displayOrder = 2)
  public weka.core.SelectedTag getCriterion() {
    return DECLARATION.choice("criterion", option("criterion"));
  }

  public void setCriterion(weka.core.SelectedTag value) {
    option("criterion", Declaration.chosen(value));
  }

  public String criterionTipText() {
    return DECLARATION.help("criterion");
  }

  @OptionMetadata(displayName = "minLeaf", description = "The tree holds no count of a branch with fewer rows. 1 gives the tree of Id3.", displayOrder = 3)
  public int getMinLeaf() {
    return Integer.parseInt(option("min-leaf"));
  }

  public void setMinLeaf(int value) {
    option("min-leaf", value);
  }

  public String minLeafTipText() {
    return DECLARATION.help("min-leaf");
  }

  public void setMaxDepth(int value) {
    option("max-depth", value);
  }

  @OptionMetadata(displayName = "maxDepth", description = "The most tests on the way to a leaf.", displayOrder = 4)
  public String getMaxDepth() {
    return option("max-depth");
  }

  public void setMaxDepth(String value) {
    option("max-depth", value);
  }

  public String maxDepthTipText() {
    return DECLARATION.help("max-depth");
  }

  @OptionMetadata(displayName = "bins", description = "Public bins of numbers and dates, as age=0:18:65:120, or how many to cut the bounds into. By default, 10.", displayOrder = 5)
  public String getBins() {
    return option("bins");
  }

  public void setBins(String value) {
    option("bins", value);
  }

  public String binsTipText() {
    return DECLARATION.help("bins");
  }

  @OptionMetadata(displayName = "bounds", description = "Public bounds of numbers and dates.", displayOrder = 6)
  public String getBounds() {
    return option("bounds");
  }

  public void setBounds(String value) {
    option("bounds", value);
  }

  public String boundsTipText() {
    return DECLARATION.help("bounds");
  }

  @OptionMetadata(displayName = "parties", description = "The number of owners to simulate.", displayOrder = 7)
  public int getParties() {
    return Integer.parseInt(option("parties"));
  }

  public void setParties(int value) {
    option("parties", value);
  }

  public String partiesTipText() {
    return DECLARATION.help("parties");
  }

  public void setTree(String value) {
    option("tree", value);
  }

  @OptionMetadata(displayName = "tree", description = "A saved tree, to load in place of learning. The rows and the other options are not used.", displayOrder = 8)
  @weka.gui.FilePropertyMetadata(fileChooserDialogType = 0, directoriesOnly = false)
  public java.io.File getTree() {
    return new java.io.File(option("tree"));
  }

  public void setTree(java.io.File value) {
    option("tree", value);
  }

  public String treeTipText() {
    return DECLARATION.help("tree");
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

  public static void main(String[] arguments) {
    runClassifier(new CooperativeID3(), arguments);
  }
}
