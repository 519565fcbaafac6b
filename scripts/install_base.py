"""Install a spaCy pipeline with `spacy download`, or from conda-forge where that is unreachable.

Usage: python scripts/install_base.py [NAME]
"""

import logging
import sys

from spacy_relx.config.components import DEFAULT_BASE
from spacy_relx.errors import RelxError
from spacy_relx.util.fetching import fetch_pipeline

if __name__ == "__main__":
    logging.basicConfig(format="%(message)s...")
    logging.getLogger("spacy_relx").setLevel(logging.INFO)
    try:
        fetch_pipeline(sys.argv[1] if sys.argv[1:] else DEFAULT_BASE)
    except RelxError as error:
        sys.exit(str(error))
