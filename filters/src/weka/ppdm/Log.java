package weka.ppdm;

import java.util.Collections;
import java.util.HashSet;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.function.Consumer;
import weka.core.logging.Logger;

/** Guarantees and notices go to weka.log, to every Explorer, and once each to standard error. */
final class Log {
  /** Cross-validation would otherwise print the same Guarantee for every fold. */
  private static final Set<String> PRINTED = new HashSet<>();

  private static final Set<Consumer<String>> LISTENERS =
      Collections.newSetFromMap(new WeakHashMap<>());

  private Log() {}

  /** For as long as the caller holds on to the listener. */
  static synchronized void listen(Consumer<String> listener) {
    LISTENERS.add(listener);
  }

  static synchronized void write(String message) {
    Logger.log(Logger.Level.INFO, message);
    LISTENERS.forEach(listener -> listener.accept(message));
    if (PRINTED.add(message)) {
      System.err.println(message);
    }
  }
}
