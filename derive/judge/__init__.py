"""The one judge. A student's step and a step of our own go through the same door, `judge.verdicts.judge`."""
