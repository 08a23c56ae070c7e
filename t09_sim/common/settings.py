"""Typed settings, read from the package's YAML files with a user's changes on top."""

import re
from collections.abc import Mapping
from functools import cache
from typing import Annotated, Any, Self

import yaml
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError

from t09_sim.common.errors import InputError, describe_unknown, shorten
from t09_sim.common.paths import share_dir

_THOUSANDS_OR_DECIMALS = re.compile(r"[-+]?[1-9]\d{0,2}\.\d{3}")
_COMMA_HINT = "write numbers with a decimal point, and with nothing between the thousands"


def _check_number(value: object) -> object:
    if isinstance(value, bool):
        raise ValueError("should be a number")
    if isinstance(value, str):
        try:
            float(value)
        except ValueError:
            hint = f" ({_COMMA_HINT})" if re.search(r"\d[,.'\s]\d{3}|\d,\d", value) else ""
            raise ValueError(f"should be a number{hint}") from None
    return value


def _check_count(value: object) -> object:
    if _could_be_thousands(value):
        raise ValueError(f"{_describe_ambiguity(str(value))} a whole number without a dot")
    return _check_number(value)


def _could_be_thousands(value: object) -> bool:
    return isinstance(value, str) and bool(_THOUSANDS_OR_DECIMALS.fullmatch(value.strip()))


def _describe_ambiguity(text: str) -> str:
    return f"{text} is ambiguous: it could mean {float(text):g} or {text.replace('.', '')}. Write"


def _read_clock_time(value: object) -> object:
    """YAML 1.1 reads 2:00:00 as 7200."""
    if isinstance(value, str) and re.fullmatch(r"\d+:[0-5]?\d", value):
        raise ValueError("could be hours or minutes, which is ambiguous. Write seconds")
    if isinstance(value, str) and re.fullmatch(r"\d+(:[0-5]?\d){2}", value):
        hours, minutes, seconds = map(int, value.split(":"))
        return 3600 * hours + 60 * minutes + seconds
    return value


Number = Annotated[float, BeforeValidator(_check_number)]
Positive = Annotated[Number, Field(gt=0)]
NonNegative = Annotated[Number, Field(ge=0)]
Count = Annotated[int, BeforeValidator(_check_count), Field(gt=0, lt=2**31)]
Timeout = Annotated[Positive, BeforeValidator(_read_clock_time)]
Pair = tuple[Number, Number]
Triple = tuple[Number, Number, Number]


class Settings(BaseModel):
    """A group of values that cannot change, and that has no keys but its own."""

    model_config = ConfigDict(frozen=True, extra="forbid", allow_inf_nan=False, defer_build=True)

    @classmethod
    def from_defaults(
        cls, name: str, changes: object = None, context: str = "", own: object = None
    ) -> Self:
        """Read `config/<name>.yaml`, and apply a task's `own` changes and then a user's."""
        defaults = _merge(_read_defaults(name), own, name)
        try:
            return cls.model_validate(_merge(defaults, changes, name), context=context)
        except ValidationError as error:
            first = error.errors()[0]
            key = ".".join(map(str, (name, *first["loc"])))
            problem = first["msg"].removeprefix("Value error, ")
            if first["type"] == "missing":
                problem = "is missing; a list, or a new camera, has to be given whole"
            elif first["input"] is None:
                problem = "has no value; give one, or leave the key out"
            elif not isinstance(first["input"], dict):
                problem += f", not {shorten(first['input'])}"
            raise InputError(f"{key}: {problem[0].lower()}{problem[1:]}") from error


@cache
def _read_defaults(name: str) -> dict[str, Any]:
    # Every process reads these, and libyaml is the quickest. They mean the same in YAML 1.2.
    text = (share_dir() / "config" / f"{name}.yaml").read_bytes()
    return yaml.load(text, getattr(yaml, "CSafeLoader", yaml.SafeLoader))


def _merge(defaults: Any, changes: Any, where: str) -> Any:
    if not isinstance(defaults, dict):
        return _replace(defaults, changes, where)
    if changes is None:  # an empty section
        return defaults
    merged = dict(defaults)
    is_open = where.endswith(".mounts") and isinstance(changes, dict)  # it takes new names
    valid = (
        defaults | dict.fromkeys(str(key).strip().lower() for key in changes)
        if is_open
        else defaults
    )
    for name, value in known_keys(changes, valid, where).items():
        if name in defaults:
            merged[name] = _merge(defaults[name], value, f"{where}.{name}")
        else:
            merged[name] = _replace(next(iter(defaults.values())), value, f"{where}.{name}")
    return merged


def _replace(default: Any, value: Any, where: str) -> Any:
    """`value` takes the place of `default`, which shows what to expect of it."""
    if isinstance(default, list) and isinstance(value, list):
        return [
            _replace(default[min(index, len(default) - 1)], item, f"{where}.{index}")
            for index, item in enumerate(value)
        ]
    if isinstance(default, dict):
        items = known_keys(value, default, where).items()
        return {name: _replace(default[name], item, f"{where}.{name}") for name, item in items}
    # 8.000 m is plainly 8, but 7.200 s is nearer to the default when it is read as 7200.
    doubtful = isinstance(default, int | float) and _could_be_thousands(value)
    if doubtful and 1000 * float(value) ** 2 < default**2:
        raise InputError(f"{where}: {_describe_ambiguity(value)} one of those")
    return value


def known_keys(section: object, valid: Mapping[str, object], where: str) -> dict[str, Any]:
    """The section with its keys in lower case; a key that is not in `valid` is an error."""
    if not isinstance(section, dict):
        raise InputError(f"{where}: expected keys ({', '.join(valid)}), not {shorten(section)}")
    found: dict[str, Any] = {}
    for key, value in section.items():
        name = str(key).strip().lower()
        if name.isdigit() and value is None and found:  # {steps: 6,000} has the key 000
            raise InputError(f"{where}.{[*found][-1]}: a comma ends the value; {_COMMA_HINT}")
        if name not in valid:
            raise InputError(f"{where}: {describe_unknown('key', key, valid)}")
        if name in found:
            raise InputError(f"{where}: {name} is given twice")
        found[name] = value
    return found
