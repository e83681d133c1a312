// Written by scripts/generate.py from weka_ppdm.methods.location.geo_noise. Do not edit.
package weka.filters.unsupervised.attribute;

import weka.core.Capabilities.Capability;
import weka.core.OptionMetadata;
import weka.ppdm.Declaration;
import weka.ppdm.Declaration.Parameter;
import weka.ppdm.Declaration.Type;

public class GeoNoise extends weka.ppdm.PythonFilter implements weka.core.TechnicalInformationHandler {
  private static final long serialVersionUID = 1L;

  private static final Declaration DECLARATION =
      new Declaration(
          "geo-noise",
          "Move each position at random, so that it could have come from anywhere nearby.\n\nA user's fixes of one place all become one point, so that they do not average out. It lies 2 / epsilon from their centre on average, on a grid. Epsilon is spent for each of the user's places. Other attributes, such as the time, are left as they were, unless they are identifiers.",
          Declaration.cite("Miguel E. Andres and others", 2013, "Geo-indistinguishability: differential privacy for location-based systems", "ACM Conference on Computer and Communications Security"),
          new Capability[] {Capability.NUMERIC_ATTRIBUTES, Capability.NOMINAL_ATTRIBUTES, Capability.STRING_ATTRIBUTES, Capability.DATE_ATTRIBUTES, Capability.RELATIONAL_ATTRIBUTES},
          new Parameter("coordinates", Type.TEXT, "", "degrees: longitude and latitude, with distances in metres. plane: any map's own units. By default it is degrees if x and y are named as a longitude and a latitude. Under other names, values that look like degrees are refused until it is given. It takes one of degrees, plane.", "", "degrees", "plane"),
          new Parameter("epsilon", Type.DOUBLE, "0.01", "The privacy budget of one place, for each metre or map unit. Smaller is more private. It takes a number, at least 1e-09 and at most 1e+09."),
          new Parameter("grid", Type.DOUBLE, "", "The width of the grid's cells, in metres or map units. By default it is the greatest power of ten that is at most 0.1 / epsilon. It takes a number, above 0 and at most 1e+12."),
          new Parameter("radius", Type.DOUBLE, "", "A user's fixes this near to a place, in metres or map units, are released as one point. By default it is 2 / epsilon. 0 gives each fix its own noise, which averages out. It takes a number, at least 0 and at most 1e+12."),
          new Parameter("x", Type.TEXT, "", "The attribute with the longitude, or the distance east. By default it is found by name. It takes attribute names or ranges, such as age,zip or 1,3-5."),
          new Parameter("y", Type.TEXT, "", "The attribute with the latitude, or the distance north. By default it is found by name. It takes attribute names or ranges, such as age,zip or 1,3-5."),
          new Parameter("user", Type.TEXT, "", "The attribute with the user, whose places get noise of their own. By default it is found by name. Without one, all rows are taken as one user's. It takes attribute names or ranges, such as age,zip or 1,3-5."),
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

  @OptionMetadata(displayName = "epsilon", description = "The privacy budget of one place, for each metre or map unit. Smaller is more private.", displayOrder = 2)
  public double getEpsilon() {
    return Double.parseDouble(option("epsilon"));
  }

  public void setEpsilon(double value) {
    option("epsilon", value);
  }

  public String epsilonTipText() {
    return DECLARATION.help("epsilon");
  }

  public void setGrid(double value) {
    option("grid", value);
  }

  @OptionMetadata(displayName = "grid", description = "The width of the grid's cells, in metres or map units. By default it is the greatest power of ten that is at most 0.1 / epsilon.", displayOrder = 3)
  public String getGrid() {
    return option("grid");
  }

  public void setGrid(String value) {
    option("grid", value);
  }

  public String gridTipText() {
    return DECLARATION.help("grid");
  }

  public void setRadius(double value) {
    option("radius", value);
  }

  @OptionMetadata(displayName = "radius", description = "A user's fixes this near to a place, in metres or map units, are released as one point. By default it is 2 / epsilon. 0 gives each fix its own noise, which averages out.", displayOrder = 4)
  public String getRadius() {
    return option("radius");
  }

  public void setRadius(String value) {
    option("radius", value);
  }

  public String radiusTipText() {
    return DECLARATION.help("radius");
  }

  @OptionMetadata(displayName = "x", description = "The attribute with the longitude, or the distance east. By default it is found by name.", displayOrder = 5)
  public String getX() {
    return option("x");
  }

  public void setX(String value) {
    option("x", value);
  }

  public String xTipText() {
    return DECLARATION.help("x");
  }

  @OptionMetadata(displayName = "y", description = "The attribute with the latitude, or the distance north. By default it is found by name.", displayOrder = 6)
  public String getY() {
    return option("y");
  }

  public void setY(String value) {
    option("y", value);
  }

  public String yTipText() {
    return DECLARATION.help("y");
  }

  @OptionMetadata(displayName = "user", description = "The attribute with the user, whose places get noise of their own. By default it is found by name. Without one, all rows are taken as one user's.", displayOrder = 7)
  public String getUser() {
    return option("user");
  }

  public void setUser(String value) {
    option("user", value);
  }

  public String userTipText() {
    return DECLARATION.help("user");
  }

  @OptionMetadata(displayName = "person", description = "The attribute that tells whose row it is, so that the promise is to people and not to rows. It is left out of the release. none lets people have several rows, and promises them less. By default a formal privacy model refuses a table whose identifiers show that.", displayOrder = 8)
  public String getPerson() {
    return option("person");
  }

  public void setPerson(String value) {
    option("person", value);
  }

  public String personTipText() {
    return DECLARATION.help("person");
  }

  @OptionMetadata(displayName = "keepOrder", description = "Leave the rows in their order, which can give people away.", displayOrder = 9)
  public boolean getKeepOrder() {
    return Boolean.parseBoolean(option("keep-order"));
  }

  public void setKeepOrder(boolean value) {
    option("keep-order", value);
  }

  public String keepOrderTipText() {
    return DECLARATION.help("keep-order");
  }

  @OptionMetadata(displayName = "trainOnly", description = "Protect only the first rows. Later ones, such as a test set's, are then not protected.", displayOrder = 10)
  public boolean getTrainOnly() {
    return Boolean.parseBoolean(option("train-only"));
  }

  public void setTrainOnly(boolean value) {
    option("train-only", value);
  }

  public String trainOnlyTipText() {
    return DECLARATION.help("train-only");
  }

  @OptionMetadata(displayName = "keep", description = "Identifiers or free text to release all the same. By default they are left out.", displayOrder = 11)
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

  @OptionMetadata(displayName = "seed", description = "Repeat a run exactly, for experiments. Whoever guesses the seed can undo the protection.", displayOrder = 12)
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
    runFilter(new GeoNoise(), arguments);
  }
}
