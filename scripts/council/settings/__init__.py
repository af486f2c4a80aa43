"""What the user stores: routes, alters and the profile."""
