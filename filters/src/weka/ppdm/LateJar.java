package weka.ppdm;

import java.io.File;
import java.lang.reflect.Field;
import java.util.Map;
import weka.core.ClassDiscovery;
import weka.core.WekaPackageClassLoaderManager;
import weka.core.WekaPackageLibIsolatingClassLoader;

/**
 * Shows WEKA this jar after the JVM has started. WEKA copies and creates schemes by their names,
 * which it looks up only on the first class path and in packages. So the jar poses as a package.
 */
public final class LateJar extends WekaPackageLibIsolatingClassLoader {
  private LateJar(WekaPackageClassLoaderManager manager) throws Exception {
    super(manager, null);
  }

  /** An installed package is left in charge, so that a JVM never has two of one class. */
  public static void announce(String[] classNames) throws Exception {
    WekaPackageClassLoaderManager manager =
        WekaPackageClassLoaderManager.getWekaPackageClassLoaderManager();
    if (manager.getPackageJarFileClasses().contains(Worker.class.getName())) {
      return;
    }
    // The public way in takes only a folder under WEKA_HOME, which is not ours to write to.
    Field field = manager.getClass().getDeclaredField("m_classBasedClassLoaderLookup");
    field.setAccessible(true);
    @SuppressWarnings("unchecked")
    Map<String, ClassLoader> loaders = (Map<String, ClassLoader>) field.get(manager);
    LateJar loader = new LateJar(manager);
    for (String name : classNames) {
      loaders.put(name, loader);
    }
    ClassDiscovery.clearClassCache();
  }

  @Override
  protected void init(File packageFolder) {}

  @Override
  protected Class<?> loadClass(String name, boolean resolve) throws ClassNotFoundException {
    return LateJar.class.getClassLoader().loadClass(name);
  }
}
