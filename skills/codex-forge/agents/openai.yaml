interface:
  display_name: "Codex Forge"
  short_description: "Five creators shape one bounded proposal"
  default_prompt: "Use $codex-forge to design a newsletter series."
