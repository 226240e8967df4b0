"""A model's settings: its defaults, a preset, and the user's `key=value` pairs."""

from collections.abc import Iterable, Mapping
from dataclasses import asdict
from typing import Any, Literal, get_args, get_origin, get_type_hints

from benchmark.messages import UserError, choose
from benchmark.models import registry
from edugraph_core.protocol import Model, UnsuitableError


def model_class(model: str) -> type[Model]:
    return registry.entry(model).model_class()


def resolve(model: str, preset: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """What differs from the class's defaults: the preset's settings, and then the user's.

    No preset undoes what makes a model a variant of its class, as an ablation is.
    """
    return {**preset, **registry.entry(model).settings, **changes}


def config_of(
    model: str, preset: Mapping[str, Any] | None = None, changes: Mapping[str, Any] | None = None
) -> Any:
    try:
        return model_class(model).Config(**resolve(model, preset or {}, changes or {}))
    except UnsuitableError as error:
        raise UserError(f"bad setting for {model}: {error}") from error


def full_settings(model: str, changes: Mapping[str, Any]) -> dict[str, Any]:
    """The model's `paper` preset with `changes` on top."""
    return asdict(config_of(model, changes=changes))


def parse_model(label: str, extra: Iterable[str] = ()) -> tuple[str, dict[str, Any]]:
    """`gcdm:layers=2:heads=4`, and any further `key=value` pairs, as a name and typed settings."""
    model, *pairs = str(label).split(":")
    registry.entry(model)
    changes: dict[str, Any] = {}
    for pair in (*pairs, *extra):
        kinds = get_type_hints(model_class(model).Config)
        key, equals, text = (part.strip() for part in pair.partition("="))
        choose(key, kinds, f"{model} setting")
        if not equals:
            raise UserError(f"write a setting as {key}=VALUE")
        changes[key] = _parse_value(key, text, kinds[key])
    if changes:
        full_settings(model, changes)
    return model, changes


def _parse_value(key: str, text: str, kind: Any) -> Any:
    if kind is bool or get_origin(kind) is Literal:
        choices = {str(choice).lower(): choice for choice in get_args(kind) or (True, False)}
        return choices[choose(text.lower(), choices, f"value of {key}")]
    if kind not in (int, float, str):
        raise UserError(
            f"{key} cannot be set from text: only bool, int, float, str and Literal can"
        )
    try:
        return kind(text)
    except ValueError:
        what = "a whole number" if kind is int else "a number"
        raise UserError(f"{key} must be {what}, not {text!r}") from None
