package weka.ppdm.gui;

import java.awt.BorderLayout;
import java.awt.Dimension;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import javax.swing.BorderFactory;
import javax.swing.DefaultCellEditor;
import javax.swing.JComboBox;
import javax.swing.JLabel;
import javax.swing.JPanel;
import javax.swing.JScrollPane;
import javax.swing.JTable;
import javax.swing.SwingWorker;
import javax.swing.event.TableModelEvent;
import weka.core.Instances;
import weka.ppdm.Desk;

/** Each attribute's role, the class, and how easily the loaded rows are singled out. */
final class RolesPanel extends JPanel {
  private static final long serialVersionUID = 1L;
  private static final int ROLE = 1;

  private final JTable roles = Tables.of(ROLE, "Attribute", "Role", "Why");
  private final JComboBox<String> target = new JComboBox<>();
  private final JLabel risk = new JLabel(" ");
  private final Charts.Histogram sizes = new Charts.Histogram();
  private Instances data;
  private boolean surveyed;
  private transient Object latestQuestion;

  RolesPanel() {
    super(new BorderLayout());
    String[] choices = {"identifier", "quasi-identifier", "sensitive", "other", "drop"};
    roles.getColumnModel().getColumn(ROLE).setCellEditor(new DefaultCellEditor(new JComboBox<>(choices)));
    roles.getColumnModel().getColumn(0).setPreferredWidth(125);
    roles.getColumnModel().getColumn(ROLE).setPreferredWidth(115);
    roles.setPreferredScrollableViewportSize(new Dimension(320, 120));
    roles.getModel().addTableModelListener(this::onEdit);

    JPanel chooser = new JPanel(new BorderLayout(5, 0));
    chooser.add(new JLabel(" Class"), BorderLayout.WEST);
    chooser.add(target);
    JPanel upper = new JPanel(new BorderLayout(0, 4));
    upper.setBorder(BorderFactory.createTitledBorder("Roles"));
    upper.add(new JScrollPane(roles));
    upper.add(chooser, BorderLayout.SOUTH);
    JPanel lower = new JPanel(new BorderLayout(0, 2));
    lower.setBorder(BorderFactory.createTitledBorder("Risk: rows by how many look alike"));
    lower.add(risk, BorderLayout.NORTH);
    lower.add(sizes);
    add(upper);
    add(lower, BorderLayout.SOUTH);
  }

  void setData(Instances loaded) {
    if (roles.isEditing()) {
      roles.getCellEditor().cancelCellEditing();
    }
    data = loaded;
    surveyed = false;
    latestQuestion = null;
    Tables.rows(roles).setRowCount(0);
    target.removeAllItems();
    target.addItem("(none)");
    for (int index = 0; index < data.numAttributes(); index++) {
      target.addItem(Tables.plain(data.attribute(index).name()));
    }
    target.setSelectedIndex(data.classIndex() >= 0 ? data.classIndex() + 1 : data.numAttributes());
  }

  /** Python starts only for a user who looks at the tab. */
  void surveyOnce() {
    if (data != null && !surveyed) {
      surveyed = true;
      survey();
    }
  }

  /** A copy with the chosen class, which the other tabs cannot change meanwhile. */
  Instances rows() {
    Instances rows = new Instances(data);
    rows.setClassIndex(target.getSelectedIndex() - 1);
    return rows;
  }

  /** It is empty until roles have been proposed. */
  List<String> chosen() {
    List<String> chosen = new ArrayList<>();
    for (int row = 0; row < roles.getRowCount(); row++) {
      chosen.add((String) roles.getValueAt(row, ROLE));
    }
    return chosen;
  }

  private void onEdit(TableModelEvent edit) {
    if (edit.getType() == TableModelEvent.UPDATE && edit.getColumn() == ROLE) {
      survey();
    }
  }

  private void survey() {
    Instances rows = rows();
    List<String> chosen = chosen();
    risk.setText(" Counting...");
    SwingWorker<Map<String, String>, Void> question =
        new SwingWorker<Map<String, String>, Void>() {
          @Override
          protected Map<String, String> doInBackground() throws Exception {
            return Desk.survey(rows, chosen);
          }

          @Override
          protected void done() {
            try {
              if (latestQuestion == this) {
                showAnswer(get());
              }
            } catch (Exception failure) {
              surveyed = !chosen.isEmpty();
              risk.setText(" " + PrivacyPanel.reason(failure));
              risk.setToolTipText(risk.getText());
            }
          }
        };
    latestQuestion = question;
    question.execute();
  }

  private void showAnswer(Map<String, String> answer) {
    List<String[]> proposed = Charts.lines(answer.get("roles"));
    for (int index = roles.getRowCount(); index < proposed.size(); index++) {
      String[] one = proposed.get(index);
      Tables.rows(roles).addRow(new String[] {data.attribute(index).name(), one[0], one[1]});
    }
    risk.setText(" " + answer.get("risk"));
    risk.setToolTipText(null);
    sizes.show(answer.get("sizes"));
  }
}
