"""The parts of the Decision Runtime. Only council_cells.py imports them."""
