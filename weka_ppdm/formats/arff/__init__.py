"""ARFF as WEKA reads it, except that no value is ever dropped or cut in silence."""
