"""Reads a JSON file of settings, and names the file and key of whatever is wrong in it."""

from __future__ import annotations

import difflib
import json
import re
from collections.abc import Callable, Iterable
from pathlib import Path
from typing import Any

from .errors import InputError
from .program import read_as_config

STRING_OR_COMMENT = re.compile(r'("(?:[^"\\]|\\.)*")|//[^\n]*|/\*.*?\*/', re.DOTALL)
COMMENT_KEYS = ("_comment", "$comment", "//", "$schema")
MAX_COUNT = 1 << 30


def without_duplicates(pairs: list[tuple[str, Any]]) -> dict[str, Any]:
    result: dict[str, Any] = {}
    for key, value in pairs:
        if key in result:
            raise ValueError(f'the key "{key}" is given twice; keep one')
        result[key] = value
    return result


def read_object(path: Path, program: Callable[[], str] | None = None) -> dict[str, Any]:
    """JSON with comments needs no fftbench, which may not run on a login node. Other spellings do."""
    try:
        text = path.read_text(encoding="utf-8-sig")
        text = STRING_OR_COMMENT.sub(lambda match: match[1] or " " + "\n" * match[0].count("\n"), text)
        document = json.loads(text, object_pairs_hook=without_duplicates)
    except OSError as error:
        raise InputError(f"{path}: can't be read: {error.strerror}") from None
    except (ValueError, RecursionError) as error:
        if not program:
            raise InputError(f"{path}: is not valid JSON: {error}") from None
        document = read_as_config(path, program())
    if not isinstance(document, dict):
        raise InputError(f"{path}: must hold a JSON object")
    return document


class Settings:
    """Typed access to one file's keys. A null is the same as leaving the key out."""

    def __init__(self, path: Path, document: dict[str, Any], keys: Iterable[str]) -> None:
        self.path = path
        document = {key: value for key, value in document.items() if key not in COMMENT_KEYS}
        known = sorted(keys)
        for key in document:
            if key not in known:
                nearest = difflib.get_close_matches(key, known, 1)
                advice = f'did you mean "{nearest[0]}"?' if nearest else f"the keys are {', '.join(known)}"
                raise self.error(key, f"is not a known key; {advice}")
        self.values = {key: value for key, value in document.items() if value is not None}

    def error(self, key: str, problem: str) -> InputError:
        return InputError(f'{self.path}: "{key}" {problem}')

    def items(self, key: str) -> list[Any]:
        """A lone value stands for a list of one."""
        value = self.values.get(key, [])
        return value if isinstance(value, list) else [value]

    def as_count(self, key: str, value: Any, minimum: int = 1) -> int:
        if not re.fullmatch(r"[0-9]{1,10}(\.0)?", str(value)) or not minimum <= float(value) <= MAX_COUNT:
            raise self.error(key, f"takes whole numbers from {minimum} to 2^30, not {json.dumps(value)}")
        return int(float(value))

    def count(self, key: str, default: int, minimum: int = 1) -> int:
        return self.as_count(key, self.values[key], minimum) if key in self.values else default

    def as_text(self, key: str, value: Any) -> str:
        if isinstance(value, bool) or not isinstance(value, (str, int)) or not str(value).isprintable():
            raise self.error(key, f"takes one line of text, not {json.dumps(value)}")
        return str(value)

    def text(self, key: str, default: str = "") -> str:
        return self.as_text(key, self.values.get(key, default))

    def texts(self, key: str) -> list[str]:
        return [self.as_text(key, value) for value in self.items(key)]
