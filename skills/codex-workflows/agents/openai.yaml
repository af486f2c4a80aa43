interface:
  display_name: "Codex Workflows"
  short_description: "Bounded audits, reviews and fixes, with a verifier"
  default_prompt: "Use $codex-workflows to audit this repository before its release."
