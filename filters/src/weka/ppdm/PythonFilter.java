package weka.ppdm;

import java.util.Arrays;
import java.util.Enumeration;
import java.util.Map;
import weka.core.Capabilities;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.Option;
import weka.core.WeightedAttributesHandler;
import weka.core.WeightedInstancesHandler;
import weka.filters.SimpleBatchFilter;
import weka.filters.UnsupervisedFilter;

/**
 * A filter whose work is done by a Python method. The first batch fits it.
 *
 * <p>It is not Randomizable, since MultiFilter would then set the seed to 1.
 */
public abstract class PythonFilter extends SimpleBatchFilter
    implements Cloneable, UnsupervisedFilter, WeightedInstancesHandler, WeightedAttributesHandler {
  private static final long serialVersionUID = 1L;

  private final PythonMethod method = new PythonMethod();

  private transient Exception lostRow;

  protected abstract Declaration declaration();

  /** Whether the release is drawn afresh, so that no row of it stands for an input row. */
  protected boolean makesNewRows() {
    return false;
  }

  protected Capabilities needs() {
    return super.getCapabilities();
  }

  Map<String, String> options() {
    return method.options();
  }

  /** What the first batch was promised. It is empty until then. */
  public String guarantee() {
    return method.guarantee();
  }

  @Override
  public String globalInfo() {
    return declaration().globalInfo();
  }

  @Override
  public Capabilities getCapabilities() {
    // A user who chooses the attributes is told by Python what is wrong with the choice.
    boolean chosen = method.isSet("attributes") || method.isSet("quasi");
    return method.capabilities(declaration(), chosen ? super.getCapabilities() : needs());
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

  /** So that Python checks the options at once. It may still leave the header to the first rows. */
  @Override
  protected boolean hasImmediateOutputFormat() {
    return true;
  }

  @Override
  public boolean setInputFormat(Instances input) throws Exception {
    super.setInputFormat(input);
    restoreWeights(inputFormatPeek(), input);
    return isOutputFormatDefined();
  }

  @Override
  protected Instances determineOutputFormat(Instances input) throws Exception {
    lostRow = null;
    if (makesNewRows() && !method.isSet("later") && isInsideAClassifier()) {
      throw new PlainException(
          "The classifier's test rows would be refused. To test on them as they are, set later to"
              + " pass.");
    }
    return method.begin(declaration(), input);
  }

  /** The Explorer passes over a test row that fails, and would report no instances as a success. */
  private static boolean isInsideAClassifier() {
    return Arrays.stream(new Throwable().getStackTrace())
        .anyMatch(call -> call.getClassName().equals("weka.classifiers.meta.FilteredClassifier"));
  }

  /** WEKA appends the options to the relation's name, where any reader would find the seed. */
  @Override
  protected void setOutputFormat(Instances format) {
    super.setOutputFormat(format);
    if (format != null) {
      outputFormatPeek().setRelationName(format.relationName());
      restoreWeights(outputFormatPeek(), format);
    }
  }

  /** WEKA's copy of a header has lost the weights of string and relational attributes. */
  private static void restoreWeights(Instances copy, Instances header) {
    for (int index = 0; index < header.numAttributes(); index++) {
      copy.attribute(index).setWeight(header.attribute(index).weight());
    }
  }

  /** Moves strings and nested tables itself: WEKA looks the latter up in the wrong header. */
  @Override
  protected void push(Instance row, boolean copy) {
    Instance ours = copy ? (Instance) row.copy() : row;
    Instances format = outputFormatPeek();
    for (int index : m_OutputStringAtts.getAttributeIndices()) {
      if (!ours.isMissing(index)) {
        ours.setValue(index, format.attribute(index).addStringValue(ours.stringValue(index)));
      }
    }
    for (int index : m_OutputRelAtts.getAttributeIndices()) {
      if (!ours.isMissing(index)) {
        ours.setValue(index, format.attribute(index).addRelation(ours.relationalValue(index)));
      }
    }
    ours.setDataset(format);
    super.push(ours, false);
  }

  /** The output's header collects every string that passes. A saved filter gets an empty one. */
  protected Object writeReplace() {
    if (outputFormatPeek() == null || numPendingOutput() > 0) {
      return this;
    }
    try {
      PythonFilter saved = (PythonFilter) clone();
      saved.setOutputFormat(outputFormatPeek());
      return saved;
    } catch (CloneNotSupportedException impossible) {
      throw new AssertionError(impossible);
    }
  }

  @Override
  public boolean input(Instance row) throws Exception {
    try {
      return super.input(row);
    } catch (Exception error) {
      lostRow = error;
      throw error;
    }
  }

  /**
   * MultiFilter swallows a row's failure and goes on without the row, so the end of the batch fails
   * too. A caller with output still to collect has seen the failure, and has moved on.
   */
  @Override
  public boolean batchFinished() throws Exception {
    Exception failure = lostRow;
    lostRow = null;
    // WEKA skips an empty batch. An empty release would tell that there was nobody, or have no
    // header.
    Instances input = getInputFormat();
    boolean needsBatch = makesNewRows() || !isOutputFormatDefined();
    if (needsBatch && !isFirstBatchDone() && input != null && input.isEmpty()) {
      process(input).forEach(row -> push(row, false));
    }
    boolean pending = super.batchFinished();
    if (failure != null && !pending) {
      throw failure;
    }
    return pending;
  }

  @Override
  protected Instances process(Instances rows) throws Exception {
    try {
      if (!isFirstBatchDone()) {
        Instances release = method.first(declaration(), rows);
        if (!isOutputFormatDefined()) {
          setOutputFormat(release);
        }
        return release;
      }
      if (!method.isFitted()) {
        throw new PlainException("The filter is not fitted: its first batch was empty or failed.");
      }
      return method.later(declaration(), rows);
    } catch (Exception | Error error) {
      // Raw rows must not wait in the filter, to be saved with it or to join the next batch.
      flushInput();
      throw error;
    }
  }
}
