"""Team mode's agents, and what Codex's logs say was used."""
