"""Formulas as they are written: one tree, one scanner and parser, and the printers."""
