"""The command that serves MCP on standard input and output."""
