"""Tools that a node or an agent can call: built in, from MCP servers and from OpenAPI files."""
