package weka.ppdm.gui;

import weka.core.WekaPackageManager;
import weka.gui.explorer.Explorer;
import weka.gui.explorer.ExplorerDefaults;

/** The Explorer with the Privacy tab, whether or not the package is installed. */
public final class ExplorerWithPrivacy {
  private ExplorerWithPrivacy() {}

  public static void main(String[] arguments) {
    WekaPackageManager.loadPackages(false);
    String tabs = String.join(",", ExplorerDefaults.getTabs());
    if (!tabs.contains(PrivacyPanel.class.getName())) {
      ExplorerDefaults.set("Tabs", tabs + "," + PrivacyPanel.class.getName());
    }
    Explorer.main(arguments);
  }
}
