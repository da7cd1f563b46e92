"""Reads single values of a result file. A wrong one raises ValueError."""

from __future__ import annotations

import json
from typing import Any

Json = dict[str, Any]


def amount(value: Any, name: str, least: float = 0) -> float:
    if isinstance(value, bool) or not isinstance(value, (int, float)) or not least <= value < 1e30:
        raise ValueError(f"{name} is {json.dumps(value)[:40]}")
    return float(value)


def count(value: Any, name: str) -> int:
    return int(amount(value, name, least=1))


def disturbance(part: Json) -> float:
    return amount(part.get("disturbance") or 0, "disturbance")


def spelled(value: Any) -> str:
    return f"[{','.join(map(spelled, value))}]" if isinstance(value, list) else str(value)


def resolved(config: Json, *keys: str) -> str:
    return " ".join(str(config[key]) for key in keys if config.get(key) not in (None, "auto"))
