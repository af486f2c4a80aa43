interface:
  display_name: "Codex Mind"
  short_description: "Shape an idea, then have the Council judge it"
  default_prompt: "Use $codex-mind to shape this idea and decide whether to go ahead."
