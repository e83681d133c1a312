import java.awt.Component;
import java.awt.Container;
import java.awt.Frame;
import java.awt.Robot;
import java.io.File;
import java.lang.reflect.Field;
import java.nio.file.Files;
import java.nio.file.Path;
import java.nio.file.Paths;
import java.nio.file.attribute.PosixFilePermissions;
import java.awt.event.WindowEvent;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.concurrent.FutureTask;
import java.util.stream.Stream;
import javax.imageio.ImageIO;
import javax.swing.AbstractButton;
import javax.swing.JTabbedPane;
import javax.swing.JTextArea;
import javax.swing.JTree;
import javax.swing.SwingUtilities;
import javax.swing.tree.DefaultMutableTreeNode;
import javax.swing.tree.TreeNode;
import javax.swing.tree.TreePath;
import weka.core.Instances;
import weka.core.OptionHandler;
import weka.gui.GenericObjectEditor;
import weka.gui.explorer.ClassifierPanel;
import weka.gui.explorer.ClustererPanel;
import weka.gui.explorer.Explorer;
import weka.gui.explorer.PreprocessPanel;

/** A Java agent that works the Explorer's own trees and buttons, and writes down what it sees. */
public class ExplorerDriver {
  static Path folder;

  public static void premain(String argument) {
    // The worker's own Java inherits the agent.
    if (Boolean.getBoolean("java.awt.headless")) return;
    folder = Paths.get(argument);
    Thread driver = new Thread(() -> {
      try {
        drive();
      } catch (Throwable error) {
        System.out.println(error + " " + error.getCause());
        System.exit(3);
      }
    });
    driver.setDaemon(true);
    driver.start();
  }

  private static void drive() throws Exception {
    // Swing is left alone until the Explorer has set its look and feel.
    while (Thread.getAllStackTraces().keySet().stream().anyMatch(t -> t.getName().equals("main"))) {
      Thread.sleep(100);
    }
    Frame frame = await(() -> Stream.of(Frame.getFrames())
        .filter(one -> find(one, JTabbedPane.class) != null || one.getTitle().contains("Flow"))
        .findFirst().orElse(null));
    Explorer explorer = find(frame, Explorer.class);
    if (frame.getTitle().contains("Flow")) {
      Thread.sleep(2000);
      photograph(frame, "flow.png");
      System.exit(0);
    }
    if (explorer == null) ExperimenterDriver.compare(frame);
    PreprocessPanel preprocess = explorer.getPreprocessPanel();
    Instances raw = await(preprocess::getInstances);
    await(() -> field(preprocess, "m_IOThread") == null ? true : null);
    if (Files.exists(folder.resolve("only-open"))) {
      write("opened.txt", raw.relationName() + " " + raw.numInstances());
      System.exit(0);
    }

    if (Files.exists(folder.resolve("privacy-tab"))) PrivacyTabDriver.drive(frame, explorer);

    GenericObjectEditor filters = (GenericObjectEditor) field(preprocess, "m_FilterEditor");
    write("filters.txt", String.join("\n", await(() -> choose(filters, "GuardedRD"))));
    await(() -> {
      frame.setBounds(0, 0, 1000, 680);
      return configure(filters, "-clusters", "3", "-seed", "7");
    });
    click(preprocess, "m_ApplyFilterBut");
    Instances released = await(() ->
        preprocess.getInstances() != raw && field(preprocess, "m_IOThread") == null
            ? preprocess.getInstances() : null);
    write("status.txt", await(() -> PrivacyTabDriver.status(explorer, "Privacy model")));
    write("released.arff", released.toString());
    try (Stream<File> undo = Stream.of((File[]) field(preprocess, "m_tempUndoFiles"))) {
      Path parent = undo.filter(file -> file != null).findFirst().get().toPath().getParent();
      String mode = PosixFilePermissions.toString(Files.getPosixFilePermissions(parent));
      write("undo.txt", parent + "\n" + mode);
    }
    photograph(frame, "preprocess.png");

    ClustererPanel cluster = find(explorer, ClustererPanel.class);
    GenericObjectEditor clusterers = (GenericObjectEditor) field(cluster, "m_ClustererEditor");
    await(() -> {
      explorer.getTabbedPane().setSelectedComponent(cluster);
      choose(clusterers, "SimpleKMeans");
      return configure(clusterers, "-N", "3");
    });
    click(cluster, "m_ClassesToClustersBut");
    click(cluster, "m_StartBut");
    JTextArea output = (JTextArea) field(cluster, "m_OutText");
    write("clusters.txt", await(() ->
        output.getText().contains("Incorrectly clustered") ? output.getText() : null));
    photograph(frame, "cluster.png");

    write("clusterers.txt", String.join("\n", await(() -> choose(clusterers, "DPKMeans"))));
    await(() -> configure(clusterers, "-clusters", "3", "-bounds", "0:8", "-seed", "7"));
    click(cluster, "m_StartBut");
    write("private.txt", await(() ->
        output.getText().matches("(?s).*DPKMeans.*Incorrectly clustered.*")
            ? output.getText() : null));
    await(() -> {
      output.setCaretPosition(output.getText().indexOf("=== Clustering model"));
      return output;
    });
    photograph(frame, "private.png");

    ClassifierPanel classify = find(explorer, ClassifierPanel.class);
    GenericObjectEditor classifiers = (GenericObjectEditor) field(classify, "m_ClassifierEditor");
    write("classifiers.txt", String.join("\n", await(() -> {
      explorer.getTabbedPane().setSelectedComponent(classify);
      return choose(classifiers, "CooperativeID3");
    })));
    await(() -> configure(classifiers, "-bins", "8", "-bounds", "0:8"));
    click(classify, "m_StartBut");
    JTextArea results = (JTextArea) field(classify, "m_OutText");
    write("tree.txt", await(() ->
        results.getText().contains("Confusion Matrix") ? results.getText() : null));
    SwingUtilities.invokeLater(
        () -> frame.dispatchEvent(new WindowEvent(frame, WindowEvent.WINDOW_CLOSING)));
  }

  /** Selects a leaf of the Choose button's tree, and gives the names of all its leaves. */
  static List<String> choose(GenericObjectEditor editor, String name) {
    JTree tree = find(editor.getChooseClassPopupMenu(), JTree.class);
    List<String> leaves = new ArrayList<>();
    DefaultMutableTreeNode root = (DefaultMutableTreeNode) tree.getModel().getRoot();
    for (Object each : Collections.list(root.depthFirstEnumeration())) {
      TreeNode[] path = ((DefaultMutableTreeNode) each).getPath();
      if (((TreeNode) each).isLeaf()) {
        leaves.add(String.join(".", Stream.of(path).map(Object::toString).toArray(String[]::new)));
        if (each.toString().equals(name)) tree.setSelectionPath(new TreePath(path));
      }
    }
    return leaves;
  }

  static Object configure(GenericObjectEditor editor, String... options) throws Exception {
    Object scheme = editor.getValue();
    ((OptionHandler) scheme).setOptions(options);
    editor.setValue(scheme);
    return scheme;
  }

  static void click(Object panel, String name) throws Exception {
    AbstractButton button = (AbstractButton) field(panel, name);
    await(() -> {
      if (!button.isEnabled()) return null;
      button.doClick();
      return button;
    });
  }

  static void photograph(Frame frame, String name) throws Exception {
    Robot robot = new Robot();
    robot.delay(500);
    robot.waitForIdle();
    ImageIO.write(robot.createScreenCapture(frame.getBounds()), "png", folder.resolve(name).toFile());
  }

  /** Asks on Swing's thread until there is an answer. */
  static <T> T await(Callable<T> question) throws Exception {
    for (int tries = 0; tries < 1200; tries++) {
      FutureTask<T> task = new FutureTask<>(question);
      SwingUtilities.invokeLater(task);
      if (task.get() != null) return task.get();
      Thread.sleep(100);
    }
    throw new IllegalStateException("No answer at " + new Throwable().getStackTrace()[1]);
  }

  static <T> T find(Component component, Class<T> type) {
    if (type.isInstance(component)) return type.cast(component);
    if (component instanceof Container) {
      for (Component child : ((Container) component).getComponents()) {
        T found = find(child, type);
        if (found != null) return found;
      }
    }
    return null;
  }

  static Object field(Object owner, String name) throws Exception {
    Field field = owner.getClass().getDeclaredField(name);
    field.setAccessible(true);
    return field.get(owner);
  }

  static void write(String name, String text) throws Exception {
    Files.write(folder.resolve(name), text.getBytes("UTF-8"));
  }
}
