"""Private histograms of one attribute, which need no bounds."""
