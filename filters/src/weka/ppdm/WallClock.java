package weka.ppdm;

import java.io.IOException;
import java.text.SimpleDateFormat;
import java.util.Date;
import java.util.TimeZone;
import java.util.concurrent.TimeUnit;
import weka.core.Attribute;

/**
 * Keeps a date's text as it crosses. Unless the pattern has a zone, Python reads that text in UTC
 * and WEKA in the JVM's zone.
 */
final class WallClock {
  private static final long DAY = TimeUnit.DAYS.toMillis(1);
  private static final TimeZone UTC = TimeZone.getTimeZone("UTC");

  private final Attribute attribute;
  private final TimeZone zone;

  WallClock(Attribute attribute) {
    this.attribute = attribute;
    String letters = attribute.getDateFormat().replaceAll("'[^']*'", "");
    zone = letters.matches("(?s).*[zZX].*") ? UTC : TimeZone.getDefault();
  }

  void fromWeka(double[] dates) {
    for (int row = 0; row < dates.length; row++) {
      dates[row] += zone.getOffset((long) dates[row]);
    }
  }

  void toWeka(double[] dates) throws IOException {
    for (int row = 0; row < dates.length; row++) {
      if (Double.isFinite(dates[row])) {
        dates[row] -= offsetAt((long) dates[row]);
      }
    }
  }

  /** Of an hour that comes twice this takes the second, as WEKA's parser does. */
  private int offsetAt(long wall) throws IOException {
    int later = zone.getOffset(wall + DAY);
    if (zone.getOffset(wall - later) == later) {
      return later;
    }
    int earlier = zone.getOffset(wall - DAY);
    if (zone.getOffset(wall - earlier) != earlier) {
      // The clocks skipped this time. That does no harm to a pattern without hours.
      SimpleDateFormat format = new SimpleDateFormat(attribute.getDateFormat());
      format.setTimeZone(UTC);
      String text = format.format(new Date(wall));
      if (!text.equals(attribute.formatDate(wall - earlier))) {
        throw new IOException(
            String.format(
                "attribute '%s' has the time %s, which the clocks skip in %s. "
                    + "Run Java in UTC, as with JAVA_TOOL_OPTIONS=-Duser.timezone=UTC",
                attribute.name(), text, zone.getID()));
      }
    }
    return earlier;
  }
}
