"""The thread's door: the operations of the command line, as the tools of an MCP server on standard input and output.

The server starts with every Codex thread, so nothing of the engine is imported before a tool is called.
"""
