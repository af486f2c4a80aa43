"""The ways in which `material.secrets` finds a secret. A pattern is tried only where its keyword occurs."""

Span = tuple[int, int]
