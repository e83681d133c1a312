package weka.ppdm;

import java.util.Collections;
import java.util.HashSet;
import java.util.Set;
import weka.core.logging.Logger;

/** Guarantees and notices go to weka.log, and once each to standard error. */
final class Log {
  /** Cross-validation would otherwise print the same Guarantee for every fold. */
  private static final Set<String> PRINTED = Collections.synchronizedSet(new HashSet<>());

  private Log() {}

  static void write(String message) {
    Logger.log(Logger.Level.INFO, message);
    if (PRINTED.add(message)) {
      System.err.println(message);
    }
  }
}
