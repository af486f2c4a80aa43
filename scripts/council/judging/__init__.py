"""From answers to a Verdict. Nothing here does I/O."""
