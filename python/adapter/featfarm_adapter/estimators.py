"""Creates the user's estimator, and detects which inputs it accepts and whether it has importances."""

import ast
import copy
import inspect
import sys
from pathlib import Path
from typing import Any

from .encoding import Capabilities
from .modules import load_module

SEED = 0
THREAD_COUNT_PARAMETERS = {"n_jobs", "nthread", "nthreads", "num_thread", "num_threads", "thread_count"}


class UsageError(Exception):
    """An error that is reported by its message alone, without a traceback."""


def load_factory(source: str, name: str) -> Any:
    """Returns the class, function or estimator `name` from the module or file `source`."""
    module = load_module(source)
    if hasattr(module, name):
        return getattr(module, name)
    from difflib import get_close_matches

    hint = "".join(f" Did you mean {match}?" for match in get_close_matches(name, dir(module), 1))
    raise UsageError(f"{Path(source).name} has no attribute {name}.{hint}")


def is_instance_by_name(estimator: object, *class_names: str) -> bool:
    """Like `isinstance`, but compares `class_names`, so that the classes need not be imported."""
    return any(base.__name__ in class_names for base in type(estimator).__mro__)


def list_steps(estimator: Any) -> list[Any]:
    """Flattens a pipeline, including nested ones. Any other estimator is a single step."""
    if not is_instance_by_name(estimator, "Pipeline"):
        return [estimator]
    return [
        inner_step
        for _, step in estimator.steps
        if step not in (None, "passthrough")
        for inner_step in list_steps(step)
    ]


def get_parameters(estimator: Any) -> dict[str, Any]:
    return dict(estimator.get_params()) if hasattr(estimator, "get_params") else {}


def create_estimator(factory: Any, arguments: dict[str, Any]) -> Any:
    """Calls `factory` with the `arguments` that it accepts, and passes the others to `set_params`."""
    if hasattr(factory, "fit") and not inspect.isclass(factory):
        constructor_arguments = {}
        # Clone an instance, because it may already have been fitted on the test rows.
        estimator = getattr(factory, "__sklearn_clone__", lambda: copy.deepcopy(factory))()
    else:
        parameters = inspect.signature(factory).parameters
        accepts_kwargs = any(parameter.kind is parameter.VAR_KEYWORD for parameter in parameters.values())
        constructor_arguments = {
            name: value
            for name, value in arguments.items()
            if name in parameters or (accepts_kwargs and "__" not in name)
        }
        estimator = factory(**constructor_arguments)
    if not (hasattr(estimator, "fit") and hasattr(estimator, "predict")):
        raise UsageError(
            f"{type(estimator).__name__} is not an estimator: it needs the methods fit and predict"
        )
    remaining_arguments = {
        name: value for name, value in arguments.items() if name not in constructor_arguments
    }
    if remaining_arguments and not hasattr(estimator, "set_params"):
        raise UsageError(
            f"{type(estimator).__name__} does not accept the argument {next(iter(remaining_arguments))}"
        )
    if remaining_arguments:
        estimator.set_params(**remaining_arguments)
    return estimator


def make_deterministic(estimator: Any) -> None:
    """Sets each unset `random_state` to SEED, and each thread count to 1."""
    parameters = get_parameters(estimator)
    overrides: dict[str, Any] = {}
    for path, value in parameters.items():
        name = path.rpartition("__")[2]
        prefix = path.removesuffix(name)
        owner = parameters.get(prefix[:-2], estimator)
        if name == "random_state" and value is None and parameters.get(f"{prefix}seed") is None:
            overrides[path] = SEED
        # With None, scikit-learn uses one core, but the boosting libraries use all.
        elif name in THREAD_COUNT_PARAMETERS and not (
            value is None and type(owner).__module__.startswith("sklearn.")
        ):
            overrides[path] = 1
        if name == "n_jobs" and is_instance_by_name(owner, "LGBMModel"):
            # LightGBM would pick row-wise or column-wise histograms by timing, and they round differently.
            if not {f"{prefix}force_col_wise", f"{prefix}force_row_wise"} & parameters.keys():
                overrides[f"{prefix}force_row_wise"] = True
            if not {f"{prefix}verbose", f"{prefix}verbosity"} & parameters.keys():
                overrides[f"{prefix}verbose"] = -1
    if overrides:
        estimator.set_params(**overrides)


def get_tags(estimator: Any) -> Any:
    """The estimator's tags, in the form of scikit-learn 1.6 and later, or None."""
    try:
        return estimator.__sklearn_tags__()
    except AttributeError:
        return None


def has_input_tag(estimator: Any, tag_name: str) -> bool:
    return bool(getattr(getattr(get_tags(estimator), "input_tags", None), tag_name, False))


def detect_capabilities(estimator: Any, input_format: str | None) -> Capabilities:
    """`input_format` is the setting `input`. If it is None, a pipeline with an encoder gets a DataFrame."""
    steps = list_steps(estimator)
    components = [estimator, *get_parameters(estimator).values()]
    has_encoder = any(
        is_instance_by_name(component, "ColumnTransformer", "_BaseEncoder") for component in components
    )
    if input_format == "dataframe" or (input_format is None and has_encoder):
        return Capabilities(needs_dataframe=True)
    if is_instance_by_name(estimator, "LGBMModel", "XGBModel"):
        is_linear = getattr(estimator, "booster", None) == "gblinear"
        return Capabilities(
            accepts_categories=not is_linear, accepts_nan=True, accepts_sparse=True, accepts_sparse_nan=True
        )
    imputer_indexes = [index for index, step in enumerate(steps) if is_instance_by_name(step, "_BaseImputer")]
    accepts_nan = all(
        has_input_tag(step, "allow_nan") for step in steps[: min(imputer_indexes, default=len(steps))]
    )
    return Capabilities(
        accepts_categories=is_instance_by_name(estimator, "BaseHistGradientBoosting"),
        accepts_nan=accepts_nan,
        accepts_sparse=all(has_input_tag(step, "sparse") for step in steps),
        accepts_sparse_nan=accepts_nan and bool(imputer_indexes),
    )


def find_weight_argument(estimator: Any) -> str | None:
    """The keyword argument of `fit` for row weights, or None. A pipeline passes them to its last step."""
    if is_instance_by_name(estimator, "Pipeline"):
        name, last_step = estimator.steps[-1]
        inner_argument = find_weight_argument(last_step)
        is_routed = sys.modules["sklearn"].get_config().get("enable_metadata_routing")
        return inner_argument if is_routed or inner_argument is None else f"{name}__{inner_argument}"
    parameters = inspect.signature(estimator.fit).parameters.values()
    accepts_weights = any(
        parameter.name == "sample_weight" or parameter.kind is parameter.VAR_KEYWORD
        for parameter in parameters
    )
    return "sample_weight" if accepts_weights else None


class Prototype:
    """An unfitted estimator with a candidate's settings, which are Python literals."""

    def __init__(self, factory: Any, settings: dict[str, str]) -> None:
        arguments = {name: ast.literal_eval(literal) for name, literal in settings.items()}
        input_format = arguments.pop("input", None)
        self.estimator = create_estimator(factory, arguments)
        make_deterministic(self.estimator)
        self.name = type(list_steps(self.estimator)[-1]).__name__
        self.capabilities = detect_capabilities(self.estimator, input_format)
        self.estimator_type = getattr(get_tags(self.estimator), "estimator_type", None)
        self.weight_argument = find_weight_argument(self.estimator)
        self.class_weights = {
            path: value
            for path, value in get_parameters(self.estimator).items()
            if path.rpartition("__")[2] == "class_weight" and isinstance(value, dict)
        }
        # Set to False once a fitted estimator turns out to have no importances.
        self.has_importances = all(
            is_instance_by_name(step, "OneToOneFeatureMixin", "_BaseImputer")
            and not is_instance_by_name(step, "_BaseEncoder")
            for step in list_steps(self.estimator)[:-1]
        )
