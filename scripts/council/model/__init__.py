"""The typed records that every layer shares."""
