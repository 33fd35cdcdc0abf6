"""One module for each command of `awtsl`."""
