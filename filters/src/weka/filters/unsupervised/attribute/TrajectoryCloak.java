// Written by scripts/generate.py from weka_ppdm.methods.location.cloak.method. Do not edit.
package weka.filters.unsupervised.attribute;

import weka.core.Capabilities.Capability;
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
          new Parameter("coordinates", Type.TEXT, "", "degrees: longitude and latitude, with distances in metres. plane: any map's own units. By default it is degrees if x and y are named as a longitude and a latitude. Under other names, values that look like degrees are refused until it is given. It takes one of degrees, plane."),
          new Parameter("k", Type.INT, "5", "The least number of users who share a trajectory. It takes a whole number, at least 2."),
          new Parameter("interval", Type.TEXT, "", "The length of a bin of time. By default each distinct time is a bin. It takes a number above 0 or, for dates, a duration such as 30s, 5m, 1h or 1d."),
          new Parameter("algorithm", Type.TEXT, "optimised", "How users are grouped. optimised gives the smallest boxes. paper is Qi et al. (2018), and classic is the noisy k-means that they start from. It takes one of optimised, paper, classic."),
          new Parameter("epsilon", Type.TEXT, "", "For paper and classic: less puts more noise on their centres. By default it is 1. It does not make the release differentially private. It takes a number, at least 1e-09."),
          new Parameter("grid", Type.DOUBLE, "10.0", "Edges are snapped outward to lines about this far apart, in metres or map units. It takes a number, at least 1e-06 and at most 1e+07."),
          new Parameter("min-size", Type.DOUBLE, "100.0", "The least width and height of a box, in metres or map units. It takes a number, at least 0 and at most 1e+07."),
          new Parameter("x", Type.TEXT, "", "The attribute with the longitude, or the distance east. By default it is found by name. It takes attribute names or ranges, such as age,zip or 1,3-5."),
          new Parameter("y", Type.TEXT, "", "The attribute with the latitude, or the distance north. By default it is found by name. It takes attribute names or ranges, such as age,zip or 1,3-5."),
          new Parameter("user", Type.TEXT, "", "The attribute that tells whose row it is. By default it is found by name. It takes attribute names or ranges, such as age,zip or 1,3-5."),
          new Parameter("time", Type.TEXT, "", "The attribute with the time, a number or a date. By default it is found by name. It takes attribute names or ranges, such as age,zip or 1,3-5."),
          new Parameter("person", Type.TEXT, "", "none lets people have several rows, and promises them less. By default a formal privacy model refuses a table whose identifiers show that. It takes one of none."),
          new Parameter("keep-order", Type.BOOLEAN, "false", "Leave the rows in their order, which can give people away."),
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

  public String getCoordinates() {
    return option("coordinates");
  }

  public void setCoordinates(String value) {
    option("coordinates", value);
  }

  public String coordinatesTipText() {
    return DECLARATION.help("coordinates");
  }

  public int getK() {
    return Integer.parseInt(option("k"));
  }

  public void setK(int value) {
    option("k", value);
  }

  public String kTipText() {
    return DECLARATION.help("k");
  }

  public String getInterval() {
    return option("interval");
  }

  public void setInterval(String value) {
    option("interval", value);
  }

  public String intervalTipText() {
    return DECLARATION.help("interval");
  }

  public String getAlgorithm() {
    return option("algorithm");
  }

  public void setAlgorithm(String value) {
    option("algorithm", value);
  }

  public String algorithmTipText() {
    return DECLARATION.help("algorithm");
  }

  public void setEpsilon(double value) {
    option("epsilon", value);
  }

  public String getEpsilon() {
    return option("epsilon");
  }

  public void setEpsilon(String value) {
    option("epsilon", value);
  }

  public String epsilonTipText() {
    return DECLARATION.help("epsilon");
  }

  public double getGrid() {
    return Double.parseDouble(option("grid"));
  }

  public void setGrid(double value) {
    option("grid", value);
  }

  public String gridTipText() {
    return DECLARATION.help("grid");
  }

  public double getMinSize() {
    return Double.parseDouble(option("min-size"));
  }

  public void setMinSize(double value) {
    option("min-size", value);
  }

  public String minSizeTipText() {
    return DECLARATION.help("min-size");
  }

  public String getX() {
    return option("x");
  }

  public void setX(String value) {
    option("x", value);
  }

  public String xTipText() {
    return DECLARATION.help("x");
  }

  public String getY() {
    return option("y");
  }

  public void setY(String value) {
    option("y", value);
  }

  public String yTipText() {
    return DECLARATION.help("y");
  }

  public String getUser() {
    return option("user");
  }

  public void setUser(String value) {
    option("user", value);
  }

  public String userTipText() {
    return DECLARATION.help("user");
  }

  public String getTime() {
    return option("time");
  }

  public void setTime(String value) {
    option("time", value);
  }

  public String timeTipText() {
    return DECLARATION.help("time");
  }

  public String getPerson() {
    return option("person");
  }

  public void setPerson(String value) {
    option("person", value);
  }

  public String personTipText() {
    return DECLARATION.help("person");
  }

  public boolean getKeepOrder() {
    return Boolean.parseBoolean(option("keep-order"));
  }

  public void setKeepOrder(boolean value) {
    option("keep-order", value);
  }

  public String keepOrderTipText() {
    return DECLARATION.help("keep-order");
  }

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
