"""The types of numeric settings, each with the range that pydantic holds it to."""

from typing import Annotated

from pydantic import Field

#: A whole number from 1.
Count = Annotated[int, Field(ge=1, strict=True)]
#: A whole number from 0.
CountOrZero = Annotated[int, Field(ge=0, strict=True)]
#: A number above 0.
Positive = Annotated[float, Field(gt=0, strict=True)]
#: A number from 0.
NonNegative = Annotated[float, Field(ge=0, strict=True)]
#: A number from 0 to 1.
Probability = Annotated[float, Field(ge=0, le=1, strict=True)]
#: A number from 0 and below 1, so that something is left for the rest.
Share = Annotated[float, Field(ge=0, lt=1, strict=True)]
#: A number above 0 and up to 1.
Fraction = Annotated[float, Field(gt=0, le=1, strict=True)]
#: A number above 0 and below 1.
ProperFraction = Annotated[float, Field(gt=0, lt=1, strict=True)]
#: A seed that NumPy and scikit-learn both accept.
Seed = Annotated[int, Field(ge=0, lt=2**32, strict=True)]
