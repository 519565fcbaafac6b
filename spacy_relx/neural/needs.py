"""Which annotations a layer reads: those that it had in training, and no others."""

from collections.abc import Collection

from spacy.tokens import Doc
from thinc.api import Model

from ..errors import ModelError


def annotations_to_read(
    model: Model, docs: list[Doc], wanted: Collection[str], is_train: bool
) -> list[str]:
    """The first training batch settles them, as the Examples for `initialize` are not annotated.

    They are kept in the model's attribute `needs`, which is None until then.
    """
    docs = [doc for doc in docs if len(doc) > 1]
    if model.attrs["needs"] is None and is_train and docs:
        model.attrs["needs"] = sorted(
            name for name in wanted if all(doc.has_annotation(name) for doc in docs)
        )
    needs = model.attrs["needs"] or []
    for name in needs:
        if not all(doc.has_annotation(name) for doc in docs):
            raise ModelError(
                f"The network was trained with {name}, which this Doc lacks. Run the whole "
                "pipeline that it was trained with, or train it again."
            )
    return needs
