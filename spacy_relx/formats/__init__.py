"""File formats, all to and from one record type."""
