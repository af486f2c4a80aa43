interface:
  display_name: "Codex Team"
  short_description: "Divide a large task among specialised subagents"
  default_prompt: "Use $codex-team to implement this change, delegating only what is worth it."
