"""What written formulas mean: the facts in force, the families, readings, and the way to and from SymPy."""
