import java.awt.Frame;
import java.awt.Window;
import java.nio.file.Files;
import java.nio.file.Paths;
import java.util.stream.Stream;
import javax.swing.AbstractButton;
import javax.swing.JFileChooser;
import javax.swing.JLabel;
import javax.swing.JPanel;
import javax.swing.JProgressBar;
import javax.swing.JTable;
import javax.swing.JTextArea;
import javax.swing.SwingUtilities;
import weka.core.Instances;
import weka.gui.GenericObjectEditor;
import weka.gui.explorer.ClassifierPanel;
import weka.gui.explorer.Explorer;
import weka.gui.explorer.PreprocessPanel;

/** Works the Privacy tab as a user would, and writes down what it sees. */
class PrivacyTabDriver extends ExplorerDriver {
  static void drive(Frame frame, Explorer explorer) throws Exception {
    JPanel tab = (JPanel) await(() -> {
      frame.setBounds(0, 0, 1024, 768);
      explorer.getTabbedPane().setSelectedIndex(explorer.getTabbedPane().indexOfTab("Privacy"));
      return explorer.getTabbedPane().getSelectedComponent();
    });
    Object panel = field(tab, "roles");
    JTable roles = (JTable) field(panel, "roles");
    write("roles.txt", await(() -> roles.getRowCount() > 0 ? cells(roles) : null));
    await(() -> {
      roles.setValueAt("quasi-identifier", 1, 1);
      return roles;
    });
    JLabel risk = (JLabel) field(panel, "risk");
    write("risk.txt", await(() -> risk.getText().contains("k =") ? risk.getText() : null));

    GenericObjectEditor method = (GenericObjectEditor) field(tab, "method");
    write("methods.txt", String.join("\n", await(() -> choose(method, "Mondrian"))));
    click(tab, "start");
    write("guarantee.txt", outcome(tab));
    write("figures.txt", await(() -> cells((JTable) field(field(tab, "shown"), "figures"))));
    photograph(frame, "privacy.png");

    AbstractButton save = (AbstractButton) field(tab, "save");
    SwingUtilities.invokeLater(save::doClick);
    await(() -> {
      JFileChooser chooser = Stream.of(Window.getWindows()).filter(Window::isShowing)
          .map(one -> find(one, JFileChooser.class)).filter(one -> one != null).findAny().orElse(null);
      if (chooser == null) return null;
      chooser.setSelectedFile(folder.resolve("saved.csv").toFile());
      chooser.approveSelection();
      return chooser;
    });
    await(() -> status(explorer, "Saved"));
    click(tab, "report");
    String report = await(() -> status(explorer, "the report is")).split("report is ")[1];
    write("report.txt", Files.readString(Paths.get(report)));

    PreprocessPanel preprocess = explorer.getPreprocessPanel();
    Instances raw = preprocess.getInstances();
    click(tab, "send");
    await(() -> status(explorer, "Sent"));
    ClassifierPanel classify = find(explorer, ClassifierPanel.class);
    await(() -> {
      explorer.getTabbedPane().setSelectedComponent(classify);
      return choose((GenericObjectEditor) field(classify, "m_ClassifierEditor"), "J48");
    });
    click(classify, "m_StartBut");
    JTextArea results = (JTextArea) field(classify, "m_OutText");
    write("j48.txt", await(() -> results.getText().contains("Confusion") ? results.getText() : null));
    Instances sent = preprocess.getInstances();
    click(preprocess, "m_UndoBut");
    write("undone.txt", await(() ->
        preprocess.getInstances() == sent ? null : preprocess.getInstances().relationName()));

    await(() -> {
      explorer.getTabbedPane().setSelectedComponent(tab);
      return roles.getRowCount() == raw.numAttributes() ? choose(method, "ELMAnonymity") : null;
    });
    startAndAwaitProgress(tab);
    click(tab, "stop");
    write("stopped.txt", outcome(tab));
    startAndAwaitProgress(tab);
    ProcessHandle.current().children().forEach(ProcessHandle::destroyForcibly);
    write("killed.txt", outcome(tab));
    await(() -> choose(method, "GuardedRD"));
    click(tab, "start");
    write("recovered.txt", outcome(tab));
    photograph(frame, "guarded.png");
    await(() -> choose(method, "Mondrian"));
    SwingUtilities.invokeLater(find(tab, weka.gui.PropertyPanel.class)::showPropertyDialog);
    photograph(frame, "options.png");
    System.exit(0);
  }

  private static void startAndAwaitProgress(JPanel tab) throws Exception {
    click(tab, "start");
    JProgressBar progress = (JProgressBar) field(tab, "progress");
    await(() -> progress.getString().matches("Starting|") ? null : progress);
  }

  private static String outcome(JPanel tab) throws Exception {
    AbstractButton start = (AbstractButton) field(tab, "start");
    JTextArea text = (JTextArea) field(field(tab, "shown"), "text");
    return await(() -> start.isEnabled() ? text.getText() : null);
  }

  static String status(Explorer explorer, String words) throws Exception {
    String text = ((JLabel) field(field(explorer, "m_LogPanel"), "m_StatusLab")).getText();
    return text.contains(words) ? text : null;
  }

  private static String cells(JTable table) {
    StringBuilder text = new StringBuilder();
    for (int row = 0; row < table.getRowCount(); row++) {
      for (int column = 0; column < table.getColumnCount(); column++) {
        text.append(table.getValueAt(row, column)).append(column < 2 ? "\t" : "\n");
      }
    }
    return text.toString();
  }
}
