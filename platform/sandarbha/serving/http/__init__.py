"""The HTTP interface: routes, request and response schemas, and access control."""
