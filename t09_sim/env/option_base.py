"""What all options share: how they are read, and how a mistake in one is told."""

from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import BeforeValidator, ValidationError
from pydantic.fields import FieldInfo

from t09_sim.common.errors import InputError, describe_unknown, shorten
from t09_sim.common.settings import Settings, known_keys


def one_of(what: str, choices: tuple[str, ...]) -> BeforeValidator:
    def check(value: object) -> str:
        name = str(value).strip().lower()
        if name not in choices:
            raise InputError(describe_unknown(what, value, choices))
        return name

    return BeforeValidator(check)


Text = Annotated[str, BeforeValidator(str)]  # a path or a number will do


class Options(Settings):
    """Named values from flags, launch arguments or parameters."""

    @classmethod
    def public(cls) -> dict[str, FieldInfo]:
        """Those that users give, which are the ones with a description."""
        return {name: field for name, field in cls.model_fields.items() if field.description}

    @classmethod
    def parse(cls, values: Mapping[str, Any]) -> Self:
        try:
            return cls.model_validate(known_keys(dict(values), cls.model_fields, "options"))
        except ValidationError as error:
            first = error.errors()[0]
            problem = (
                first["msg"].removeprefix("Value error, ").removeprefix("Input ").split(",")[0]
            )
            raise InputError(
                f"{first['loc'][0]} {problem}, not {shorten(first['input'])}"
            ) from error

    def changed(self) -> dict[str, Any]:
        return self.model_dump(exclude_defaults=True)
