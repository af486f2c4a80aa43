"""Codex Council: a second opinion from independent roles, checked by code."""

__version__ = "0.2.0"
