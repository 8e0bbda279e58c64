"""A network's wires by name: data sets, hooked modules, and scores against the answer key."""
