"""The read-only MCP server: its tools and resources, its HTTP transport and its tokens."""
