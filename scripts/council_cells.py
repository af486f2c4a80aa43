"""The Decision Runtime: projects a finished session into a sidecar, and never changes the session itself."""
