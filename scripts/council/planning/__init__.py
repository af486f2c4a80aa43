"""From a request to a Plan: material, risk, panel, routes, alters and the estimate."""
