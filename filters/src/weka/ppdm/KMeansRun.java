package weka.ppdm;

import java.util.concurrent.Callable;
import java.util.concurrent.CancellationException;
import weka.clusterers.SimpleKMeans;
import weka.core.EuclideanDistance;
import weka.core.Instance;
import weka.core.Instances;
import weka.core.neighboursearch.PerformanceStats;

/** Builds a SimpleKMeans with its default distance, and stops if the thread is interrupted. */
public final class KMeansRun implements Callable<SimpleKMeans> {
  private final SimpleKMeans clusterer;
  private final Instances data;

  public KMeansRun(SimpleKMeans clusterer, Instances data) {
    this.clusterer = clusterer;
    this.data = data;
  }

  @Override
  public SimpleKMeans call() throws Exception {
    clusterer.setDistanceFunction(new InterruptibleDistance());
    clusterer.buildClusterer(data);
    return clusterer;
  }

  /** SimpleKMeans never looks for an interrupt, but it asks for distances all the time. */
  private static final class InterruptibleDistance extends EuclideanDistance {
    private static final long serialVersionUID = 1L;

    @Override
    public double distance(Instance one, Instance other, double cutOff, PerformanceStats stats) {
      if (Thread.currentThread().isInterrupted()) {
        throw new CancellationException();
      }
      return super.distance(one, other, cutOff, stats);
    }
  }
}
