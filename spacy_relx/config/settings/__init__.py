"""Each component's settings, declared once: a field has the range, the default and the meaning.

The factories take their arguments and defaults from these classes, and `scripts/write_settings.py`
writes `configs/default.cfg` and the manual's tables from them.
"""
