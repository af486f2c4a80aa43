"""`safe-write`: the one way in which a proposed patch reaches a working tree."""
