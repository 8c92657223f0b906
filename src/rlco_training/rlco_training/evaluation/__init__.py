"""Scoring policy files in MuJoCo. See docs/evaluation.md. Nothing here imports torch."""
