package weka.ppdm.gui;

import java.awt.BorderLayout;
import java.awt.Desktop;
import java.awt.Dimension;
import java.awt.GridLayout;
import java.awt.event.ComponentAdapter;
import java.awt.event.ComponentEvent;
import java.io.File;
import java.nio.charset.StandardCharsets;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.LocalTime;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.concurrent.Callable;
import java.util.function.Consumer;
import javax.swing.BorderFactory;
import javax.swing.JButton;
import javax.swing.JComponent;
import javax.swing.JFileChooser;
import javax.swing.JOptionPane;
import javax.swing.JPanel;
import javax.swing.JProgressBar;
import javax.swing.SwingUtilities;
import weka.core.Instances;
import weka.core.PluginManager;
import weka.core.SerializedObject;
import weka.core.WekaPackageClassLoaderManager;
import weka.filters.Filter;
import weka.filters.unsupervised.attribute.GuardedRD;
import weka.gui.GenericObjectEditor;
import weka.gui.Logger;
import weka.gui.PropertyPanel;
import weka.gui.ResultHistoryPanel;
import weka.gui.SysErrLog;
import weka.gui.explorer.Explorer;
import weka.ppdm.Desk;
import weka.ppdm.PythonFilter;

/** The Explorer's Privacy tab. It only draws: the worker computes. */
public final class PrivacyPanel extends JPanel
    implements Explorer.ExplorerPanel, Explorer.LogHandler {
  private static final long serialVersionUID = 1L;
  private static final String PROMISE = "Privacy model:";

  private final transient GenericObjectEditor method = methodChooser();
  private final RolesPanel roles = new RolesPanel();
  private final StudyPanel shown = new StudyPanel();
  private final ResultHistoryPanel history = new ResultHistoryPanel(shown.text);
  private final JProgressBar progress = new JProgressBar();
  private final JButton start = button("Start", this::start);
  private final JButton stop = button("Stop", this::stop);
  private final JButton send = button("Send to the other tabs", this::send);
  private final JButton save = button("Save with Guarantee...", this::save);
  private final JButton report = button("Open report", this::report);
  private final JFileChooser files = new JFileChooser(new File("").getAbsoluteFile());
  private final transient Consumer<String> listener = this::heard;
  private Explorer explorer;
  private transient Logger log = new SysErrLog();
  private transient Thread running;
  private int runs;

  /** Of a filter on the Preprocess tab, whose result has yet to arrive. */
  private volatile String promise;

  public PrivacyPanel() {
    super(new BorderLayout());
    Desk.listen(listener);
    history.setBorder(BorderFactory.createTitledBorder("Result list"));
    history.setPreferredSize(new Dimension(100, 110));
    history.getSelectionModel().addListSelectionListener(event -> refresh());
    progress.setStringPainted(true);
    progress.setString("");
    addComponentListener(
        new ComponentAdapter() {
          @Override
          public void componentShown(ComponentEvent event) {
            roles.surveyOnce();
          }
        });

    JPanel chooser = new JPanel(new BorderLayout());
    chooser.setBorder(BorderFactory.createTitledBorder("Method"));
    chooser.add(new PropertyPanel(method));
    JPanel controls = new JPanel(new BorderLayout(0, 3));
    controls.add(row(start, stop), BorderLayout.NORTH);
    controls.add(progress);
    controls.add(history, BorderLayout.SOUTH);
    JPanel left = new JPanel(new BorderLayout());
    left.setPreferredSize(new Dimension(350, 300));
    left.add(roles);
    left.add(controls, BorderLayout.SOUTH);
    JPanel right = new JPanel(new BorderLayout());
    right.add(shown);
    right.add(row(send, save, report), BorderLayout.SOUTH);
    add(chooser, BorderLayout.NORTH);
    add(left, BorderLayout.WEST);
    add(right);
    refresh();
  }

  @Override
  public void setInstances(Instances data) {
    roles.setData(data);
    if (isShowing()) {
      roles.surveyOnce();
    }
    String latest = promise;
    promise = null;
    if (latest != null) {
      // After the Preprocess tab's own "OK".
      SwingUtilities.invokeLater(() -> log.statusMessage(latest));
    }
  }

  @Override
  public void setExplorer(Explorer parent) {
    explorer = parent;
  }

  @Override
  public Explorer getExplorer() {
    return explorer;
  }

  @Override
  public void setLog(Logger explorersLog) {
    log = explorersLog;
  }

  @Override
  public String getTabTitle() {
    return "Privacy";
  }

  @Override
  public String getTabTitleToolTip() {
    return "Protect the data, and see what that promises and costs";
  }

  private void heard(String message) {
    boolean preprocessing = explorer != null && explorer.getTabbedPane().getSelectedIndex() == 0;
    if (preprocessing && message.contains(PROMISE)) {
      promise = inOneLine(message) + " The Log has the Guarantee and any notices.";
    }
    SwingUtilities.invokeLater(() -> log.logMessage(message));
  }

  private static String inOneLine(String guarantee) {
    StringBuilder line = new StringBuilder();
    for (String part : guarantee.split("\n")) {
      if (part.trim().matches("(Warning|Privacy model|Left as they were):.*")) {
        line.append(part.trim().replaceAll(" +", " ")).append(". ");
      }
    }
    return line.toString().trim();
  }

  private void start() {
    PythonFilter chosen = (PythonFilter) method.getValue();
    Instances rows = roles.rows();
    List<String> chosenRoles = roles.chosen();
    String time = LocalTime.now().format(DateTimeFormatter.ofPattern("HH:mm:ss"));
    String name = time + " - " + chosen.getClass().getSimpleName() + " (" + ++runs + ")";
    StringBuffer text = new StringBuffer();
    history.addResult(name, text);
    history.setSelectedListValue(name);
    work(
        () -> {
          PythonFilter copy = (PythonFilter) new SerializedObject(chosen).getObject();
          return Desk.study(copy, rows, chosenRoles, this::doing);
        },
        study -> {
          text.append(study.guarantee).append("\n\n");
          study.notices.forEach(notice -> text.append("Notice: ").append(notice).append("\n"));
          text.append("\n").append(study.fields.get("evaluation"));
          history.addObject(name, study);
          history.updateResult(name);
          log.statusMessage(inOneLine(study.guarantee));
        },
        reason -> {
          text.append(reason);
          history.updateResult(name);
        });
  }

  private void stop() {
    running.interrupt();
  }

  private void send() {
    Desk.Study study = selected();
    try {
      explorer.getPreprocessPanel().addUndoPoint();
    } catch (Exception failure) {
      complain(reason(failure));
      return;
    }
    promise = "Sent. Undo is on the Preprocess tab. " + inOneLine(study.guarantee);
    explorer.getPreprocessPanel().setInstances(new Instances(study.release));
  }

  private void save() {
    Desk.Study study = selected();
    files.setSelectedFile(new File("release.arff"));
    if (files.showSaveDialog(this) != JFileChooser.APPROVE_OPTION) {
      return;
    }
    File file = files.getSelectedFile().getAbsoluteFile();
    String question = "Replace " + file.getName() + "?";
    if (!file.exists()
        || JOptionPane.showConfirmDialog(this, question, "Save", JOptionPane.YES_NO_OPTION) == 0) {
      work(
          () -> study.save(file.getPath()),
          notices -> {
            notices.forEach(notice -> log.logMessage("Notice: " + notice));
            log.statusMessage("Saved " + file + " with its Guarantee. " + String.join(" ", notices));
          },
          this::complain);
    }
  }

  /** The report is for the owner alone, as a temporary file is, and goes when WEKA ends. */
  private void report() {
    String page = selected().fields.get("report");
    work(
        () -> {
          Path file = Files.createTempFile("weka-ppdm-report-", ".html");
          file.toFile().deleteOnExit();
          Files.write(file, page.getBytes(StandardCharsets.UTF_8));
          if (Desktop.isDesktopSupported() && Desktop.getDesktop().isSupported(Desktop.Action.BROWSE)) {
            Desktop.getDesktop().browse(file.toUri());
          }
          return file;
        },
        file -> log.statusMessage("Until WEKA ends, the report is " + file),
        this::complain);
  }

  /** Runs `task` off the event thread, and then one of the other two on it. */
  private <T> void work(Callable<T> task, Consumer<T> succeeded, Consumer<String> failed) {
    running =
        new Thread(
            () -> {
              try {
                T result = task.call();
                SwingUtilities.invokeLater(() -> finish(() -> succeeded.accept(result)));
              } catch (Exception | OutOfMemoryError failure) {
                String why = reason(failure);
                SwingUtilities.invokeLater(() -> log.statusMessage(Tables.plain(why)));
                SwingUtilities.invokeLater(() -> finish(() -> failed.accept(why)));
              }
            },
            "Privacy tab");
    running.setDaemon(true);
    running.start();
    progress.setString("Starting");
    refresh();
  }

  private void finish(Runnable outcome) {
    running = null;
    progress.setString("");
    outcome.run();
    refresh();
  }

  private void doing(String step) {
    SwingUtilities.invokeLater(() -> progress.setString(step));
  }

  private void refresh() {
    boolean idle = running == null;
    start.setEnabled(idle);
    stop.setEnabled(!idle);
    progress.setIndeterminate(!idle);
    for (JButton one : new JButton[] {send, save, report}) {
      one.setEnabled(idle && selected() != null);
    }
    shown.show(selected());
  }

  private Desk.Study selected() {
    return (Desk.Study) history.getSelectedObject();
  }

  private void complain(String reason) {
    JOptionPane.showMessageDialog(this, Tables.plain(reason), "Privacy", JOptionPane.ERROR_MESSAGE);
  }

  static String reason(Throwable failure) {
    Throwable cause = failure.getCause() == null ? failure : failure.getCause();
    return cause.getMessage() == null ? cause.toString() : cause.getMessage();
  }

  /** WEKA's usual chooser, with only our filters in it. */
  private static GenericObjectEditor methodChooser() {
    GenericObjectEditor.determineClasses();
    for (String name : PluginManager.getPluginNamesOfTypeList(Filter.class.getName())) {
      try {
        if (PythonFilter.class.isAssignableFrom(WekaPackageClassLoaderManager.forName(name))) {
          PluginManager.addPlugin(PythonFilter.class.getName(), name, name);
        }
      } catch (ClassNotFoundException | LinkageError broken) {
        // Another package's filter, which is none of ours.
      }
    }
    GenericObjectEditor editor = new GenericObjectEditor();
    editor.setClassType(PythonFilter.class);
    editor.setValue(new GuardedRD());
    return editor;
  }

  private static JButton button(String label, Runnable action) {
    JButton button = new JButton(label);
    button.addActionListener(event -> action.run());
    return button;
  }

  private static JPanel row(JComponent... parts) {
    JPanel row = new JPanel(new GridLayout(1, 0, 5, 0));
    row.setBorder(BorderFactory.createEmptyBorder(3, 3, 3, 3));
    for (JComponent part : parts) {
      row.add(part);
    }
    return row;
  }
}
