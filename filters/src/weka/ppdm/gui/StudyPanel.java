package weka.ppdm.gui;

import java.awt.BorderLayout;
import java.awt.Font;
import java.awt.GridLayout;
import javax.swing.BorderFactory;
import javax.swing.JComponent;
import javax.swing.JLabel;
import javax.swing.JPanel;
import javax.swing.JScrollPane;
import javax.swing.JTable;
import javax.swing.JTextArea;
import weka.ppdm.Desk;

/** One run: before and after side by side, and under that its Guarantee and notices. */
final class StudyPanel extends JPanel {
  private static final long serialVersionUID = 1L;

  final JTextArea text = new JTextArea();
  private final JTable figures = Tables.of(-1, " ", "Before", "After");
  private final Charts.Scatter before = new Charts.Scatter();
  private final Charts.Scatter after = new Charts.Scatter();

  StudyPanel() {
    super(new BorderLayout());
    figures.getColumnModel().getColumn(0).setPreferredWidth(380);
    JPanel plots = new JPanel(new GridLayout(1, 2, 6, 0));
    plots.add(titled("Before, by cluster", before));
    plots.add(titled("After", after));
    JPanel compared = new JPanel(new BorderLayout());
    compared.setBorder(BorderFactory.createTitledBorder("What it cost, for your eyes only"));
    compared.add(figures.getTableHeader(), BorderLayout.NORTH);
    compared.add(figures);
    compared.add(plots, BorderLayout.SOUTH);

    text.setEditable(false);
    text.setLineWrap(true);
    text.setWrapStyleWord(true);
    text.setFont(new Font(Font.MONOSPACED, Font.PLAIN, 12));
    text.setText("Check the roles, choose a method, and press Start.");
    JScrollPane scrolled = new JScrollPane(text);
    scrolled.setBorder(BorderFactory.createTitledBorder("Guarantee and notices"));
    add(compared, BorderLayout.NORTH);
    add(scrolled);
  }

  /** A run that failed, or is under way, has no study. */
  void show(Desk.Study study) {
    Tables.rows(figures).setRowCount(0);
    if (study != null) {
      Charts.lines(study.fields.get("figures")).forEach(Tables.rows(figures)::addRow);
    }
    before.show(study == null ? "" : study.fields.get("before"));
    after.show(study == null ? "" : study.fields.get("after"));
    text.setCaretPosition(0);
    revalidate();
  }

  private static JPanel titled(String title, JComponent chart) {
    JPanel panel = new JPanel(new BorderLayout());
    panel.add(new JLabel(title, JLabel.CENTER), BorderLayout.NORTH);
    panel.add(chart);
    return panel;
  }
}
