"""The files of annotation programs and research corpora: one module a format."""
