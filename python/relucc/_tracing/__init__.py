"""Turns a Python function into a circuit, by calling it on wires."""
