"""Forecasts how a training step runs on a GPU.

>>> report = stepcast.predict("config.json", gpu="h200", set={"batch": 4}, what_if=["fuse"])
>>> report.step_us, pandas.DataFrame(report.kernels)
"""

from __future__ import annotations

import html
import json
import os
from collections.abc import Iterable, Mapping
from typing import Any

from stepcast import _core
from stepcast._core import InputError

__all__ = ["InputError", "Report", "predict"]

Path = str | os.PathLike[str]


class Report(dict[str, Any]):
    """What `predict --json` prints, with each key as an attribute too. Tables are lists."""

    gpu: str
    step_us: float
    step_us_low: float
    step_us_high: float
    kernel_us: float
    bound: str
    parts_us: dict[str, float]
    kernels: list[dict[str, Any]]
    notes: list[str]

    # Where the input shows them.
    operators: list[dict[str, Any]]
    peak_bytes: int
    reserved_bytes: int
    fits: bool
    tokens_per_second: float
    mfu: float
    days: float
    cost: float
    gpus: int
    exposed_communication_us: float
    collectives: list[dict[str, Any]]
    stages: list[dict[str, Any]]
    ranks: list[dict[str, Any]]

    _words: list[str]  # that asked for it

    def html(self) -> str:
        """The page that `predict -o FILE.html` writes. It reads the input again, for advice."""
        again, page = _core.page(self._words)
        if json.loads(again)["step_us"] != self.step_us:
            raise InputError(f"{self._words[-1]} has changed since this forecast; predict it again")
        return page

    def _repr_html_(self) -> str:
        # In a frame, so that neither its style nor its script reaches the notebook.
        return (
            f'<iframe srcdoc="{html.escape(self.html())}" sandbox="allow-scripts" title="stepcast" '
            'style="width: 100%; height: 80vh; border: 0"></iframe>'
        )

    def __getattr__(self, key: str) -> Any:
        if key not in self:
            raise AttributeError(f"this report has no {key}; it has {', '.join(self)}")
        return self[key]

    def __dir__(self) -> list[str]:
        return [*super().__dir__(), *self]

    def __repr__(self) -> str:
        return f"<stepcast.Report: {self.step_us / 1000:.4g} ms a step on the {self.gpu}>"


def predict(
    path: Path,
    *,
    gpu: Path | None = None,
    gpus: int | None = None,
    host: Path | None = None,
    set: Mapping[str, object] | None = None,
    what_if: str | Iterable[str] = (),
    tokens: float | str | None = None,
    price: float | None = None,
) -> Report:
    """Forecasts a recording, a config, a trace or a workload, as `stepcast predict` does.

    Each argument is the flag of its name. Bad input raises an InputError that says where and why.
    """
    flags: list[tuple[str, object]] = [
        ("gpu", gpu and os.fspath(gpu)),
        ("gpus", gpus),
        ("host", host and os.fspath(host)),
        ("tokens", tokens),
        ("price", price),
        *(("set", f"{key}={value}") for key, value in (set or {}).items()),
        *(("what-if", change) for change in ([what_if] if isinstance(what_if, str) else what_if)),
    ]
    words = [f"--{flag}={value}" for flag, value in flags if value is not None]
    words += ["--", os.fspath(path)]
    report = Report(json.loads(_core.predict(words)))
    report._words = words
    return report
