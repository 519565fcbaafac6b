"""Relations, candidate pairs and the schema, and how they are stored on a Doc."""
