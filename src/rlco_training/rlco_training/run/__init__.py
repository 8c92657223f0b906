"""A training run on disk: its loop, checkpoints, logs and policy files."""
