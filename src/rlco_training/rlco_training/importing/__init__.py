"""Wrapping a network that was trained elsewhere into the policy format. See docs/importing.md."""
