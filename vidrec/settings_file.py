"""Reading a TOML file into a checked model. A mistake is reported with its key."""

import tomllib
from pathlib import Path
from typing import TypeVar

from pydantic import BaseModel, ConfigDict, ValidationError

from vidrec.errors import UsageError

MAX_BYTES = 256 << 10
MAX_MISTAKES_SHOWN = 5


class Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, allow_inf_nan=False)


S = TypeVar("S", bound=Section)


def read_settings(path: Path, model: type[S]) -> S:
    try:
        with path.open("rb") as file:
            content = file.read(MAX_BYTES + 1)
        if len(content) > MAX_BYTES:
            raise UsageError(f"{path}: larger than {MAX_BYTES >> 10} KB; is it the right file?")
        return model.model_validate(tomllib.loads(content.decode("utf-8-sig")), context=path.parent)
    except OSError as error:
        raise UsageError(f"{path}: {error.strerror}; check the path") from None
    except UnicodeDecodeError:
        raise UsageError(f"{path}: not UTF-8; save it again as UTF-8") from None
    except tomllib.TOMLDecodeError as error:
        raise UsageError(f"{path}: not valid TOML: {error}") from None
    except RecursionError:
        raise UsageError(f"{path}: nested too deeply; is it the right file?") from None
    except ValidationError as error:
        raise UsageError(f"{path}: {mistakes(error)}") from None


def mistakes(error: ValidationError) -> str:
    """Keys and reasons, but no values, which may be passwords."""
    reasons = {"extra_forbidden": "no such key", "missing": "missing"}
    reasons |= dict.fromkeys(("dict_type", "model_type"), "must be a [table], in single brackets")
    return "; ".join(
        f"{'.'.join(map(str, mistake['loc']))}: "
        + reasons.get(mistake["type"], mistake["msg"].removeprefix("Value error, "))
        for mistake in error.errors()[:MAX_MISTAKES_SHOWN]
    )
