"""The papers' experiments: what they compare, how each run is measured, and the report."""
