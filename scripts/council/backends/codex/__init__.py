"""All that knows the Codex CLI."""
