package weka.ppdm;

import java.util.Enumeration;
import weka.classifiers.AbstractClassifier;
import weka.core.Capabilities;
import weka.core.Capabilities.Capability;
import weka.core.Drawable;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.Option;
import weka.core.WekaException;

/**
 * A model that Python learns and applies. It keeps the model, and nothing else of the rows. Its
 * fields are a stored format, so they are never renamed or retyped.
 *
 * <p>It takes no weights, since the learners count rows. Schemes that boost then resample instead.
 */
public abstract class PythonClassifier extends AbstractClassifier implements Drawable {
  private static final long serialVersionUID = 1L;

  private static final String NOT_PRIVATE =
      "\nNOT PRIVATE: what WEKA prints around this model. Its counts, accuracies, errors and\n"
          + "predictions come from the raw rows. Each fold of a cross-validation learns another\n"
          + "model, and spends epsilon again. Publish only this model and its Guarantee, as\n"
          + "text. A file that WEKA saves also holds the input's header, with every rare label\n"
          + "and every person's key.\n";

  private final PythonMethod method = new PythonMethod();

  private String text;
  private String graph;

  protected abstract Declaration declaration();

  /** Whether the class may also be a number or a date. */
  protected boolean takesNumericClass() {
    return false;
  }

  protected boolean isPrivate() {
    return false;
  }

  /** What the model was promised. It is empty until the model is built. */
  public String guarantee() {
    return method.guarantee();
  }

  public String globalInfo() {
    return declaration().globalInfo();
  }

  @Override
  public Capabilities getCapabilities() {
    Capabilities capabilities = method.capabilities(declaration(), super.getCapabilities());
    capabilities.disableAllClasses();
    capabilities.disable(Capability.NO_CLASS);
    capabilities.enable(Capability.NOMINAL_CLASS);
    capabilities.enable(Capability.MISSING_CLASS_VALUES);
    if (takesNumericClass()) {
      capabilities.enable(Capability.NUMERIC_CLASS);
      capabilities.enable(Capability.DATE_CLASS);
    }
    // A refusal would show that there are no rows, and a tree that is loaded needs only a header.
    capabilities.setMinimumNumberInstances(isPrivate() || method.isSet("tree") ? 0 : 1);
    return capabilities;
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
  public void buildClassifier(Instances rows) throws Exception {
    text = null;
    graph = null;
    method.forget();
    getCapabilities().testWithFail(rows);
    Instance shown = method.first(declaration(), rows).get(0);
    text = shown.stringValue(0);
    graph = shown.stringValue(1);
  }

  @Override
  public double[] distributionForInstance(Instance row) throws WekaException {
    if (row.dataset() == null) {
      throw new PlainException("The row needs a header, since the model finds attributes by name.");
    }
    Instances alone = new Instances(row.dataset(), 1);
    alone.add(row);
    return distributionsForInstances(alone)[0];
  }

  @Override
  public double[][] distributionsForInstances(Instances rows) throws WekaException {
    checkBuilt();
    Instances chances = method.predict(declaration(), rows);
    return chances.stream().map(Instance::toDoubleArray).toArray(double[][]::new);
  }

  @Override
  public boolean implementsMoreEfficientBatchPrediction() {
    return true;
  }

  @Override
  public int graphType() {
    return "".equals(graph) ? NOT_DRAWABLE : TREE;
  }

  @Override
  public String graph() throws WekaException {
    checkBuilt();
    if (graph.isEmpty()) {
      throw new PlainException("This model has no graph.");
    }
    return graph;
  }

  @Override
  public String toString() {
    if (text == null) {
      return getClass().getSimpleName() + ": No model built yet.";
    }
    return text + "\n" + (isPrivate() ? NOT_PRIVATE : "");
  }

  private void checkBuilt() throws PlainException {
    if (!method.isFitted()) {
      throw new PlainException("The classifier is not built, or its last build failed.");
    }
  }
}
