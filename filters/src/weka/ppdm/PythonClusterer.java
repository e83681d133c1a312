package weka.ppdm;

import java.util.Enumeration;
import weka.clusterers.AbstractClusterer;
import weka.core.BatchPredictor;
import weka.core.Attribute;
import weka.core.Capabilities;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.Option;
import weka.core.WeightedAttributesHandler;
import weka.core.WeightedInstancesHandler;
import weka.core.WekaException;

/**
 * A clusterer whose work is done by a Python method. It keeps what the method released, and nothing
 * else of the rows.
 *
 * <p>It is not Randomizable, since other schemes would then set the seed. It takes weights, which
 * the method may ignore, since WEKA would otherwise refuse the rows or resample them.
 */
public abstract class PythonClusterer extends AbstractClusterer
    implements BatchPredictor, WeightedInstancesHandler, WeightedAttributesHandler {
  private static final long serialVersionUID = 1L;

  private static final String NOT_PRIVATE =
      "NOT PRIVATE: what WEKA prints around this model. Its Instances and \"Clustered Instances\"\n"
          + "counts, its classes-to-clusters evaluation and each row's cluster come from the raw\n"
          + "rows. Publish only the centres and the Guarantee.\n\n";

  private final PythonMethod method = new PythonMethod();

  private Centres centres;
  private String batchSize = "100";

  protected abstract Declaration declaration();

  /** What the centres were promised. It is empty until they are built. */
  public String guarantee() {
    return method.guarantee();
  }

  /** A copy of the release: one row for each centre, with its noisy size as the weight. */
  public Instances getClusterCentroids() throws WekaException {
    return built().copy();
  }

  public String globalInfo() {
    return declaration().globalInfo();
  }

  @Override
  public Capabilities getCapabilities() {
    Needs needs = new Needs(this, Integer.MAX_VALUE, Attribute.NUMERIC);
    return method.capabilities(declaration(), needs);
  }

  @Override
  public Enumeration<Option> listOptions() {
    return PythonMethod.listOptions(declaration(), super.listOptions());
  }

  @Override
  public void setOptions(String[] options) throws Exception {
    method.setOptions(declaration(), options);
    super.setOptions(options);
  }

  @Override
  public String[] getOptions() {
    return method.getOptions(declaration(), super.getOptions());
  }

  protected final String option(String flag) {
    return method.get(declaration().parameter(flag));
  }

  protected final void option(String flag, Object value) {
    method.set(declaration().parameter(flag), value == null ? null : value.toString());
  }

  @Override
  public void buildClusterer(Instances rows) throws Exception {
    centres = null;
    method.forget();
    getCapabilities().testWithFail(rows);
    centres = new Centres(method.first(declaration(), rows), rows);
  }

  @Override
  public int numberOfClusters() throws WekaException {
    return built().count();
  }

  @Override
  public int clusterInstance(Instance row) throws WekaException {
    return (int) method.predict(declaration(), built().project(row)).get(0).value(0);
  }

  @Override
  public double[][] distributionsForInstances(Instances rows) throws WekaException {
    Instances clusters = method.predict(declaration(), built().project(rows));
    double[][] distributions = new double[clusters.size()][numberOfClusters()];
    for (int row = 0; row < distributions.length; row++) {
      distributions[row][(int) clusters.get(row).value(0)] = 1;
    }
    return distributions;
  }

  @Override
  public boolean implementsMoreEfficientBatchPrediction() {
    return true;
  }

  @Override
  public String getBatchSize() {
    return batchSize;
  }

  @Override
  public void setBatchSize(String size) {
    batchSize = size;
  }

  public String batchSizeTipText() {
    return "How many rows other schemes should hand over at a time. It does not change the result.";
  }

  @Override
  public String toString() {
    String name = getClass().getSimpleName();
    if (centres == null) {
      return name + ": No model built yet.";
    }
    String title = name + "\n" + name.replaceAll(".", "=");
    return String.join("\n\n", title, centres.toString(), guarantee(), NOT_PRIVATE);
  }

  private Centres built() throws PlainException {
    if (centres == null) {
      throw new PlainException("The clusterer is not built, or its last build failed.");
    }
    return centres;
  }
}
