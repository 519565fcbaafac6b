"""The sources of labels. Each is a `LabelSource`, which labels some of a corpus's pairs."""
