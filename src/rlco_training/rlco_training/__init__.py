"""Training, export, import and evaluation of policies."""
