"""Deciding when two spellings are one name, for terms, tables, the linker and facts alike."""
