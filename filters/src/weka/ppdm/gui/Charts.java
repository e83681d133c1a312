package weka.ppdm.gui;

import java.awt.Color;
import java.awt.Dimension;
import java.awt.FontMetrics;
import java.awt.Graphics;
import java.awt.Graphics2D;
import java.awt.RenderingHints;
import java.util.ArrayList;
import java.util.List;
import javax.swing.BorderFactory;
import javax.swing.JPanel;

/** The tab's charts. The worker gives each as lines of values that are parted by tabs. */
final class Charts {
  /** Okabe and Ito's, which the colour-blind can tell apart. */
  private static final int[] COLOURS = {
    0x0072b2, 0xe69f00, 0x009e73, 0xcc79a7, 0x56b4e9, 0xd55e00, 0x000000, 0xf0e442
  };

  private Charts() {}

  static List<String[]> lines(String text) {
    List<String[]> lines = new ArrayList<>();
    for (String line : text.split("\n")) {
      if (!line.isEmpty()) {
        lines.add(line.split("\t", -1));
      }
    }
    return lines;
  }

  abstract static class Chart extends JPanel {
    private static final long serialVersionUID = 1L;

    private transient List<String[]> lines = new ArrayList<>();

    Chart(int height) {
      setBackground(Color.WHITE);
      setBorder(BorderFactory.createLineBorder(Color.LIGHT_GRAY));
      setPreferredSize(new Dimension(200, height));
    }

    void show(String text) {
      lines = lines(text);
      repaint();
    }

    @Override
    protected void paintComponent(Graphics graphics) {
      super.paintComponent(graphics);
      Graphics2D smooth = (Graphics2D) graphics.create();
      smooth.setRenderingHint(RenderingHints.KEY_ANTIALIASING, RenderingHints.VALUE_ANTIALIAS_ON);
      for (int place = 0; place < lines.size(); place++) {
        draw(smooth, lines.get(place), place, lines.size());
      }
      smooth.dispose();
    }

    abstract void draw(Graphics2D graphics, String[] line, int place, int count);
  }

  /** A line has a bar's name, its share of the height, and its figure. */
  static final class Histogram extends Chart {
    private static final long serialVersionUID = 1L;

    Histogram() {
      super(90);
    }

    @Override
    void draw(Graphics2D graphics, String[] bar, int place, int count) {
      FontMetrics font = graphics.getFontMetrics();
      int width = getWidth() / count;
      int middle = place * width + width / 2;
      int floor = getHeight() - font.getHeight() - 2;
      int height = (int) (Double.parseDouble(bar[1]) * (floor - font.getHeight() - 2));
      graphics.setColor(new Color(COLOURS[0]));
      graphics.fillRect(middle - width / 3, floor - height, 2 * width / 3, height);
      graphics.setColor(Color.DARK_GRAY);
      graphics.drawString(bar[0], middle - font.stringWidth(bar[0]) / 2, getHeight() - 5);
      graphics.drawString(bar[2], middle - font.stringWidth(bar[2]) / 2, floor - height - 3);
    }
  }

  /** A line has a row's x and y, from 0 to 1, and its cluster. */
  static final class Scatter extends Chart {
    private static final long serialVersionUID = 1L;

    Scatter() {
      super(170);
    }

    @Override
    void draw(Graphics2D graphics, String[] point, int place, int count) {
      int x = 6 + (int) (Double.parseDouble(point[0]) * (getWidth() - 16));
      int y = 6 + (int) ((1 - Double.parseDouble(point[1])) * (getHeight() - 16));
      int colour = COLOURS[Integer.parseInt(point[2]) % COLOURS.length];
      graphics.setColor(new Color(colour | 0xb0000000, true));
      graphics.fillOval(x, y, 5, 5);
    }
  }
}
