"""The tools through which a seat reads the repository. Each seat gets an MCP server of its own, and no shell."""
