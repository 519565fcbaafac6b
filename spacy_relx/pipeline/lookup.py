"""Finding a pipeline's components by their class."""

from typing import TypeVar

from spacy.language import Language

from ..errors import ConfigError

Component = TypeVar("Component")


def components_of(nlp: Language, kind: type[Component]) -> list[Component]:
    """Return the pipeline's enabled components of a class."""
    return [component for _, component in nlp.pipeline if isinstance(component, kind)]


def upstream(nlp: Language, component: object, kind: type[Component], factory: str) -> Component:
    """Return the nearest component of a class before this one, or say how to add it."""
    found = None
    for name, other in nlp._components:  # `components` makes a copy for each Doc
        if other is component:
            if found is None:
                raise ConfigError(
                    f"{name} needs `{factory}` before it. "
                    f"Call `nlp.add_pipe({factory!r}, before={name!r})`."
                )
            break
        if isinstance(other, kind):
            found = other
    if found is None:
        raise ConfigError(f"The pipeline has no `{factory}`.")
    return found
