"""For each reader, markup with the text that it should give, and a whole file made of it."""
