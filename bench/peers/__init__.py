"""General sparse libraries, as evaluators of a network."""
