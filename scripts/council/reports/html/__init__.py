"""Self-contained HTML pages. They use no network, and can be read without scripts."""
