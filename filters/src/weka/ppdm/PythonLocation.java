package weka.ppdm;

import java.io.File;
import java.io.IOException;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import weka.core.WekaPackageManager;

/** Which Python runs. No option and no model file has a say, since those come from other people. */
final class PythonLocation {
  static final String MEND =
      "Run 'weka-ppdm weka install' with the Python that has weka-ppdm, or set WEKA_PPDM_PYTHON to"
          + " that Python, and start WEKA again.";

  private PythonLocation() {}

  static String find() throws PlainException {
    for (String set :
        new String[] {System.getenv("WEKA_PPDM_PYTHON"), System.getProperty("weka.ppdm.python")}) {
      if (set != null && !set.isEmpty()) {
        return set;
      }
    }
    File record = new File(WekaPackageManager.PROPERTIES_DIR, "weka-ppdm-python.txt");
    try {
      return new String(Files.readAllBytes(record.toPath()), StandardCharsets.UTF_8).trim();
    } catch (IOException unreadable) {
      throw new PlainException("No Python is recorded in " + record + ". " + MEND);
    }
  }
}
