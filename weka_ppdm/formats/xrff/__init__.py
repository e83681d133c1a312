"""XRFF: the XML form of ARFF."""
