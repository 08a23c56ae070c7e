"""Typed settings, read from the package's YAML files with a user's changes on top."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from t09_sim.common.errors import InputError, describe_unknown, shorten
from t09_sim.common.paths import share_dir


def _refuse_bool(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    return value


Number = Annotated[float, BeforeValidator(_refuse_bool)]
Positive = Annotated[Number, Field(gt=0)]
NonNegative = Annotated[Number, Field(ge=0)]
Count = Annotated[int, BeforeValidator(_refuse_bool), Field(gt=0, lt=2**31)]
Pair = tuple[Number, Number]
Triple = tuple[Number, Number, Number]


class Settings(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def from_defaults(cls, name: str, changes: object = None) -> Self:
        """Read `config/<name>.yaml`, and apply `changes`, which may name any part of it."""
        text = (share_dir() / "config" / f"{name}.yaml").read_text()
        defaults = yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))
        try:
            return cls.model_validate(_merge(defaults, changes, name))
        except ValidationError as error:
            first = error.errors()[0]
            key = ".".join(map(str, (name, *first["loc"])))
            problem = first["msg"].removeprefix("Value error, ")
            found = "" if isinstance(first["input"], dict) else f", not {shorten(first['input'])}"
            raise InputError(f"{key}: {problem[0].lower()}{problem[1:]}{found}") from error


def _merge(defaults: Any, changes: Any, where: str) -> Any:
    if not isinstance(defaults, dict):
        return changes
    if changes is None:  # an empty section
        return defaults
    merged = dict(defaults)
    for name, value in known_keys(changes, defaults, where).items():
        merged[name] = _merge(defaults[name], value, f"{where}.{name}")
    return merged


def known_keys(section: object, valid: Mapping[str, object], where: str) -> dict[str, Any]:
    """The section with its keys in lower case; a key that is not in `valid` is an error."""
    if not isinstance(section, dict):
        raise InputError(f"{where}: expected keys ({', '.join(valid)}), not {shorten(section)}")
    found: dict[str, Any] = {}
    for key, value in section.items():
        name = str(key).strip().lower()
        if name not in valid:
            raise InputError(f"{where}: {describe_unknown('key', key, valid)}")
        if name in found:
            raise InputError(f"{where}: {name} is given twice")
        found[name] = value
    return found
