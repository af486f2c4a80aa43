import tests  # noqa: F401  (`discover -s tests` skips it, and it puts the source on the path.)
