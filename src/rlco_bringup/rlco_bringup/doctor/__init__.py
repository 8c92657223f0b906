"""Preflight checks that send no motor command."""
