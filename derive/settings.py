"""Limits on input and on work. Each lies well above real use."""

MAX_FILE_BYTES = 10_000_000
MAX_FORMULA_CHARACTERS = 20_000
MAX_NESTING = 40
MAX_NUMBER_DIGITS = 4_000
MAX_DATA_VALUES = 100_000
MAX_SHEET_CELLS = 1_000_000
# The largest whole power of a sum that exact algebra will expand, and the most terms that it will hold.
MAX_EXPANDED_POWER = 400
MAX_TERMS = 4_000
MAX_READINGS = 16
# Evaluations of a summand or an integrand. Work is counted, so that a verdict is the same on every machine.
STEP_WORK = 250_000
EDIT_WORK = 20_000
CHECK_WORK = 3_000_000
# Last resorts, in seconds: one call of SymPy's general algorithms, and one derivation by the command.
LAST_RESORT_SECONDS = 10
COMMAND_SECONDS = 50
STEP_SECONDS = 20
# For documents: formulas and headings in one, macro calls in one formula, files reached through \input, and edits tried on a wrong step.
MAX_FORMULAS = 50_000
MAX_MACRO_CALLS = 2_000
MAX_INCLUDED_FILES = 200
MAX_EDITS = 160
# A passage of prose with no formula in it, and a document of plain text, which is slower to read than markup.
MAX_PASSAGE_CHARACTERS = 50_000
MAX_PLAIN_CHARACTERS = 1_000_000
# For a class: a zip's entries and the size of the text in it, a submission's text, and stuck steps before a file is given up.
MAX_ZIP_ENTRIES = 50_000
MAX_ZIP_BYTES = 2_000_000_000
MAX_SUBMISSION_BYTES = 50_000_000
MAX_STUCK_STEPS = 10
# The longest text that the live page takes.
MAX_LIVE_BYTES = 500_000
