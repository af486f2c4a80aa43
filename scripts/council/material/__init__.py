"""What a council judges: files and diffs, read, masked, and searched for quotes."""
