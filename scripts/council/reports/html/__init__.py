"""Self-contained HTML pages, with no script and no network use."""
