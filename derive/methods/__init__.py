"""The derivation type, and one module for each verb."""
