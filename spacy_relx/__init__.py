from .doc.extensions import register_extensions
from .doc.relation import Relation

register_extensions()
__all__ = ["Relation"]
