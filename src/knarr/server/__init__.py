"""The HTTP interface: OpenViking's protocol, knarr's own calls, and MCP. It translates, and holds no logic."""
