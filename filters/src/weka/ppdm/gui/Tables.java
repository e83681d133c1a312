package weka.ppdm.gui;

import java.awt.Component;
import javax.swing.JTable;
import javax.swing.table.DefaultTableCellRenderer;
import javax.swing.table.DefaultTableModel;

/** Tables of users' text. */
final class Tables {
  private Tables() {}

  /** Only the column `editable` can be changed, if there is one of that index. */
  static JTable of(int editable, String... columns) {
    JTable table =
        new JTable(
            new DefaultTableModel(columns, 0) {
              private static final long serialVersionUID = 1L;

              @Override
              public boolean isCellEditable(int row, int column) {
                return column == editable;
              }
            });
    table.setDefaultRenderer(Object.class, new PlainCell());
    table.getTableHeader().setReorderingAllowed(false);
    table.setRowHeight(table.getFontMetrics(table.getFont()).getHeight() + 4);
    return table;
  }

  static DefaultTableModel rows(JTable table) {
    return (DefaultTableModel) table.getModel();
  }

  /** Swing would take a text that starts with an html tag for a page, and fetch its images. */
  static String plain(Object text) {
    String shown = String.valueOf(text);
    return shown.startsWith("<") ? " " + shown : shown;
  }

  private static final class PlainCell extends DefaultTableCellRenderer {
    private static final long serialVersionUID = 1L;

    @Override
    public Component getTableCellRendererComponent(
        JTable table, Object value, boolean selected, boolean focused, int row, int column) {
      setToolTipText(plain(value));
      return super.getTableCellRendererComponent(table, plain(value), selected, false, row, column);
    }
  }
}
