"""The MCP interface, on standard input and output or over HTTP. Its tools translate to the facade."""
