"""Feature selection for scikit-learn, using the `featfarm` command."""

from ._command import FeatfarmError, FeatfarmWarning, InputError
from ._selector import FeatureSelector

__all__ = ["FeatfarmError", "FeatfarmWarning", "FeatureSelector", "InputError"]
