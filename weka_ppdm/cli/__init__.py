"""One module for each command. These parse and print; the work is done further down."""
