// Written by scripts/generate.py from weka_ppdm.methods.location.cloak.method. Do not edit.
package weka.filters.unsupervised.attribute;

import weka.core.Capabilities.Capability;
import weka.core.OptionMetadata;
import weka.ppdm.Declaration;
import weka.ppdm.Declaration.Parameter;
import weka.ppdm.Declaration.Type;

public class TrajectoryCloak extends weka.ppdm.PythonFilter implements weka.core.TechnicalInformationHandler {
  private static final long serialVersionUID = 1L;

  private static final Declaration DECLARATION =
      new Declaration(
          "cloak",
          "Replace positions by boxes that the same k or more users share at every time.\n\nEach user gets a random pseudonym, and one row for each bin of time in which their whole group was seen. Their other rows are suppressed. Attributes other than user, time, x and y are left as they were, and can single a user out: drop them.",
          Declaration.cite("Qi Xiaona and others", 2018, "Differential privacy with an improved k-means, applied to location privacy (in Chinese)", "Journal of Hebei University (Natural Science Edition) 38(3), 315-320"),
          new Capability[] {Capability.NUMERIC_ATTRIBUTES, Capability.NOMINAL_ATTRIBUTES, Capability.STRING_ATTRIBUTES, Capability.DATE_ATTRIBUTES, Capability.RELATIONAL_ATTRIBUTES},
          new Parameter("coordinates", Type.TEXT, "", "degrees: longitude and latitude, with distances in metres. plane: any map's own units. By default it is degrees if x and y are named as a longitude and a latitude. Under other names, values that look like degrees are refused until it is given. It takes one of degrees, plane.", "", "degrees", "plane"),
          new Parameter("k", Type.INT, "5", "The least number of users who share a trajectory. It takes a whole number, at least 2."),
          new Parameter("interval", Type.TEXT, "", "The length of a bin of time. By default each distinct time is a bin. It takes a number above 0 or, for dates, a duration such as 30s, 5m, 1h or 1d."),
          new Parameter("algorithm", Type.TEXT, "optimised", "How users are grouped. optimised gives the smallest boxes. paper is Qi et al. (2018), and classic is the noisy k-means that they start from. It takes one of optimised, paper, classic.", "optimised", "paper", "classic"),
          new Parameter("epsilon", Type.DOUBLE, "", "For paper and classic: less puts more noise on their centres. By default it is 1. It does not make the release differentially private. It takes a number, at least 1e-09."),
          new Parameter("grid", Type.DOUBLE, "10.0", "Edges are snapped outward to lines about this far apart, in metres or map units. It takes a number, at least 1e-06 and at most 1e+07."),
          new Parameter("min-size", Type.DOUBLE, "100.0", "The least width and height of a box, in metres or map units. It takes a number, at least 0 and at most 1e+07."),
          new Parameter("x", Type.TEXT, "", "The attribute with the longitude, or the distance east. By default it is found by name. It takes attribute names or ranges, such as age,zip or 1,3-5."),
          new Parameter("y", Type.TEXT, "", "The attribute with the latitude, or the distance north. By default it is found by name. It takes attribute names or ranges, such as age,zip or 1,3-5."),
          new Parameter("user", Type.TEXT, "", "The attribute that tells whose row it is. By default it is found by name. It takes attribute names or ranges, such as age,zip or 1,3-5."),
          new Parameter("time", Type.TEXT, "", "The attribute with the time, a number or a date. By default it is found by name. It takes attribute names or ranges, such as age,zip or 1,3-5."),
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

  public void setCoordinates(String value) {
    option("coordinates", value);
  }

  @OptionMetadata(displayName = "coordinates", description = "degrees: longitude and latitude, with distances in metres. plane: any map's own units. By default it is degrees if x and y are named as a longitude and a latitude. Under other names, values that look like degrees are refused until it is given.", displayOrder = 1)
  public weka.core.SelectedTag getCoordinates() {
    return DECLARATION.choice("coordinates", option("coordinates"));
  }

  public void setCoordinates(weka.core.SelectedTag value) {
    option("coordinates", Declaration.chosen(value));
  }

  public String coordinatesTipText() {
    return DECLARATION.help("coordinates");
  }

  @OptionMetadata(displayName = "k", description = "The least number of users who share a trajectory.", displayOrder = 2)
  public int getK() {
    return Integer.parseInt(option("k"));
  }

  public void setK(int value) {
    option("k", value);
  }

  public String kTipText() {
    return DECLARATION.help("k");
  }

  @OptionMetadata(displayName = "interval", description = "The length of a bin of time. By default each distinct time is a bin.", displayOrder = 3)
  public String getInterval() {
    return option("interval");
  }

  public void setInterval(String value) {
    option("interval", value);
  }

  public String intervalTipText() {
    return DECLARATION.help("interval");
  }

  public void setAlgorithm(String value) {
    option("algorithm", value);
  }

  @OptionMetadata(displayName = "algorithm", description = "How users are grouped. optimised gives the smallest boxes. paper is Qi et al. (2018), and classic is the noisy k-means that they start from.", displayOrder = 4)
  public weka.core.SelectedTag getAlgorithm() {
    return DECLARATION.choice("algorithm", option("algorithm"));
  }

  public void setAlgorithm(weka.core.SelectedTag value) {
    option("algorithm", Declaration.chosen(value));
  }

  public String algorithmTipText() {
    return DECLARATION.help("algorithm");
  }

  public void setEpsilon(double value) {
    option("epsilon", value);
  }

  @OptionMetadata(displayName = "epsilon", description = "For paper and classic: less puts more noise on their centres. By default it is 1. It does not make the release differentially private.", displayOrder = 5)
  public String getEpsilon() {
    return option("epsilon");
  }

  public void setEpsilon(String value) {
    option("epsilon", value);
  }

  public String epsilonTipText() {
    return DECLARATION.help("epsilon");
  }

  @OptionMetadata(displayName = "grid", description = "Edges are snapped outward to lines about this far apart, in metres or map units.", displayOrder = 6)
  public double getGrid() {
    return Double.parseDouble(option("grid"));
  }

  public void setGrid(double value) {
    option("grid", value);
  }

  public String gridTipText() {
    return DECLARATION.help("grid");
  }

  @OptionMetadata(displayName = "minSize", description = "The least width and height of a box, in metres or map units.", displayOrder = 7)
  public double getMinSize() {
    return Double.parseDouble(option("min-size"));
  }

  public void setMinSize(double value) {
    option("min-size", value);
  }

  public String minSizeTipText() {
    return DECLARATION.help("min-size");
  }

  @OptionMetadata(displayName = "x", description = "The attribute with the longitude, or the distance east. By default it is found by name.", displayOrder = 8)
  public String getX() {
    return option("x");
  }

  public void setX(String value) {
    option("x", value);
  }

  public String xTipText() {
    return DECLARATION.help("x");
  }

  @OptionMetadata(displayName = "y", description = "The attribute with the latitude, or the distance north. By default it is found by name.", displayOrder = 9)
  public String getY() {
    return option("y");
  }

  public void setY(String value) {
    option("y", value);
  }

  public String yTipText() {
    return DECLARATION.help("y");
  }

  @OptionMetadata(displayName = "user", description = "The attribute that tells whose row it is. By default it is found by name.", displayOrder = 10)
  public String getUser() {
    return option("user");
  }

  public void setUser(String value) {
    option("user", value);
  }

  public String userTipText() {
    return DECLARATION.help("user");
  }

  @OptionMetadata(displayName = "time", description = "The attribute with the time, a number or a date. By default it is found by name.", displayOrder = 11)
  public String getTime() {
    return option("time");
  }

  public void setTime(String value) {
    option("time", value);
  }

  public String timeTipText() {
    return DECLARATION.help("time");
  }

  @OptionMetadata(displayName = "person", description = "The attribute that tells whose row it is, so that the promise is to people and not to rows. It is left out of the release. none lets people have several rows, and promises them less. By default a formal privacy model refuses a table whose identifiers show that.", displayOrder = 12)
  public String getPerson() {
    return option("person");
  }

  public void setPerson(String value) {
    option("person", value);
  }

  public String personTipText() {
    return DECLARATION.help("person");
  }

  @OptionMetadata(displayName = "keepOrder", description = "Leave the rows in their order, which can give people away.", displayOrder = 13)
  public boolean getKeepOrder() {
    return Boolean.parseBoolean(option("keep-order"));
  }

  public void setKeepOrder(boolean value) {
    option("keep-order", value);
  }

  public String keepOrderTipText() {
    return DECLARATION.help("keep-order");
  }

  @OptionMetadata(displayName = "trainOnly", description = "Protect only the first rows. Later ones, such as a test set's, are then not protected.", displayOrder = 14)
  public boolean getTrainOnly() {
    return Boolean.parseBoolean(option("train-only"));
  }

  public void setTrainOnly(boolean value) {
    option("train-only", value);
  }

  public String trainOnlyTipText() {
    return DECLARATION.help("train-only");
  }

  @OptionMetadata(displayName = "keep", description = "Identifiers or free text to release all the same. By default they are left out.", displayOrder = 15)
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

  @OptionMetadata(displayName = "seed", description = "Repeat a run exactly, for experiments. Whoever guesses the seed can undo the protection.", displayOrder = 16)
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
    runFilter(new TrajectoryCloak(), arguments);
  }
}
