import static java.nio.charset.StandardCharsets.UTF_8;

import org.deidentifier.arx.ARXAnonymizer;
import org.deidentifier.arx.ARXConfiguration;
import org.deidentifier.arx.ARXResult;
import org.deidentifier.arx.AttributeType;
import org.deidentifier.arx.Data;
import org.deidentifier.arx.DataHandle;
import org.deidentifier.arx.criteria.KAnonymity;
import org.deidentifier.arx.metric.Metric;

/** ARX's side of generalise.py. It prints its version, its loss and its quickest call's seconds. */
public final class ArxPeer {
  /** It takes source, output, hierarchies, quasi-identifiers, k, suppression limit and repeats. */
  public static void main(String[] given) throws Exception {
    Data data = Data.create(given[0], UTF_8, ',');
    for (int at = 0; at < data.getHandle().getNumColumns(); at++) {
      String name = data.getHandle().getAttributeName(at);
      data.getDefinition().setAttributeType(name, AttributeType.INSENSITIVE_ATTRIBUTE);
    }
    for (String name : given[3].split(",")) {
      String file = given[2] + "/adult_hierarchy_" + name + ".csv";
      data.getDefinition().setAttributeType(name, AttributeType.Hierarchy.create(file, UTF_8, ';'));
    }
    ARXResult result = null;
    DataHandle release = null;
    long quickest = Long.MAX_VALUE;
    for (int left = Integer.parseInt(given[6]); left > 0; left--) {
      data.getHandle().release();
      ARXConfiguration config = ARXConfiguration.create();
      config.addPrivacyModel(new KAnonymity(Integer.parseInt(given[4])));
      config.setSuppressionLimit(Double.parseDouble(given[5]));
      config.setQualityModel(Metric.createLossMetric(Metric.AggregateFunction.ARITHMETIC_MEAN));
      long start = System.nanoTime();
      result = new ARXAnonymizer().anonymize(data, config);
      release = result.getOutput(false);
      quickest = Math.min(quickest, System.nanoTime() - start);
    }
    release.save(given[1], ',');
    Object loss = result.getGlobalOptimum().getHighestScore();
    System.out.println(ARXAnonymizer.VERSION + " " + loss + " " + quickest / 1e9);
  }
}
