interface:
  display_name: "Codex Council"
  short_description: "A second opinion on writing, decisions and code"
  default_prompt: "Use $codex-council to check this article before I publish it."
