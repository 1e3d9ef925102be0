"""The command: arguments in, results out."""
