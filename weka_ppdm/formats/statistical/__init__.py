"""SPSS, Stata and SAS: numbers and texts, with labels for variables and for values."""
