"""The documents that components are fitted on, and how they are copied, parsed and cached."""
