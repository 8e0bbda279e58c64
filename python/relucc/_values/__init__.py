"""Types and ports, and the conversion between Python's values and columns."""
