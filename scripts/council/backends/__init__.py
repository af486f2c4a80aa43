"""The ways in which a job gets its answer."""
