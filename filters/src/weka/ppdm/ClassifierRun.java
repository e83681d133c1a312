package weka.ppdm;

import java.util.concurrent.Callable;
import weka.classifiers.Classifier;
import weka.core.Instances;

/** Trains a classifier, and gives the class that it predicts for each test row. */
public final class ClassifierRun implements Callable<double[]> {
  private final Classifier classifier;
  private final Instances training;
  private final Instances test;

  public ClassifierRun(Classifier classifier, Instances training, Instances test) {
    this.classifier = classifier;
    this.training = training;
    this.test = test;
  }

  @Override
  public double[] call() throws Exception {
    classifier.buildClassifier(training);
    double[] predictions = new double[test.numInstances()];
    for (int row = 0; row < predictions.length; row++) {
      predictions[row] = classifier.classifyInstance(test.instance(row));
    }
    return predictions;
  }
}
