"""What is kept on disk: the state folder, settings and sessions."""
