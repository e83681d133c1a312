"""Where Python and WEKA meet."""
