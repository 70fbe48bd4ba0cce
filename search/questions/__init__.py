"""The questions that the command line, the MCP server and the Python API all answer. Light to import."""
