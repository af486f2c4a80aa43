"""Plans, estimates, stores and schedules a session, whatever its protocol and back end."""
