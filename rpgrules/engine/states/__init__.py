"""The ways through a step, and the graph that keeps them."""
