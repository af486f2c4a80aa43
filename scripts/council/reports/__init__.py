"""A Verdict, an estimate and a run's progress, as people and programs read them."""
