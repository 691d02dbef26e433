"""Counts a script's steps, profiles a few steady ones, and then ends the script."""

from __future__ import annotations

import atexit
import importlib
import json
import os
import sys
import warnings
from collections.abc import Iterable
from typing import Any, Protocol

import torch
from torch.optim.optimizer import register_optimizer_step_post_hook

from stepcast_recorder import network
from stepcast_recorder.real_run import RealRun
from stepcast_recorder.request import Request

FORMAT = 1
# The first step makes the optimizer's state, and in the second DDP rebuilds its buckets.
WARM_UP_STEPS = 2
RECORDED_STEPS = 2
MOST_RECORDED_STEPS = 16  # while some optimizer has yet to step
PROFILERS_OWN_KEYS = ("Ev Idx", "Record function id")


class Run(Protocol):
    """What differs between a dry run and one on a GPU."""

    @property
    def activities(self) -> Iterable[torch.profiler.ProfilerActivity]: ...
    @property
    def with_stack(self) -> bool: ...
    @property
    def timed_steps(self) -> int: ...
    def start_timing(self) -> None: ...
    def stop_timing(self) -> None: ...
    def start_profiling(self) -> None: ...
    def complete(self, trace: dict[str, Any]) -> None: ...


class Steps:
    """A step ends when the first of the script's optimizers has updated its weights."""

    def __init__(self, request: Request, run: Run) -> None:
        self.request, self.run = request, run
        self.optimizers: list[torch.optim.Optimizer] = []
        self.yet_to_step: set[int] = set()  # under the profiler
        self.steps = 0
        self.unrecorded = WARM_UP_STEPS + run.timed_steps
        self.profiler: Any = None
        self.step_range: Any = None
        self.process = os.getpid()

    def after_update(self, optimizer: torch.optim.Optimizer, *_: object) -> None:
        if not any(optimizer is each for each in self.optimizers):
            self.optimizers.append(optimizer)
        self.yet_to_step.discard(id(optimizer))
        if optimizer is self.optimizers[0]:
            self.end_step()

    def end_step(self) -> None:
        self.steps += 1
        if self.steps == 1:
            self.check_first_step()
        if self.steps <= self.unrecorded:
            self.request.report(
                f"it ended after {self.steps} of the {self.unrecorded + 1} steps that a recording "
                "needs"
            )
        if self.steps == WARM_UP_STEPS:
            self.run.start_timing()

        recorded = self.steps - self.unrecorded
        if recorded == 0:
            self.run.stop_timing()
            self.start_profiling()
        if recorded > 0:
            self.step_range.__exit__(None, None, None)
        if recorded >= (MOST_RECORDED_STEPS if self.yet_to_step else RECORDED_STEPS):
            self.finish()
        if recorded >= 0:
            self.step_range = torch.profiler.record_function(f"ProfilerStep#{self.steps + 1}")
            self.step_range.__enter__()

    def has_real_peers(self) -> bool:
        return not self.request.card and torch.distributed.is_initialized()

    def check_first_step(self) -> None:
        if not self.request.keeps_network and not self.has_real_peers():
            network.close()
        if not any(map(torch.cuda.max_memory_allocated, range(torch.cuda.device_count()))):
            has_gpu = torch.cuda.is_available()
            self.request.report(
                "it trains on the CPU; move its model and its data to the GPU"
                if has_gpu
                else "PyTorch finds no GPU here; add --dry to record without one"
            )
            leave(1)

    def start_profiling(self) -> None:
        self.yet_to_step = set(map(id, self.optimizers))
        torch.cuda.reset_peak_memory_stats()
        self.profiler = torch.profiler.profile(
            activities=self.run.activities,
            record_shapes=True,
            profile_memory=True,
            with_stack=self.run.with_stack,
        )
        with warnings.catch_warnings():
            warnings.simplefilter("ignore")
            self.profiler.start()
        self.run.start_profiling()

    def finish(self) -> None:
        peaks = torch.cuda.max_memory_allocated(), torch.cuda.max_memory_reserved()
        self.profiler.stop()
        rank = int(os.environ.get("RANK", "0"))
        if self.has_real_peers():
            rank = torch.distributed.get_rank()
            # A rank that left sooner would break the others' collectives.
            with warnings.catch_warnings():
                warnings.simplefilter("ignore")
                torch.distributed.barrier()
        if rank > 0:
            leave(0)
        exported = self.request.folder / "profile.json"
        self.profiler.export_chrome_trace(str(exported))
        self.profiler = None
        with exported.open(encoding="utf-8", errors="replace") as file:
            trace = json.load(file, strict=False, object_hook=slimmed)
        trace.pop("traceName", None)
        unfinished = f"ProfilerStep#{self.steps + 1}"
        trace["traceEvents"] = [
            each
            for each in trace["traceEvents"]
            if is_worth_keeping(each) and each.get("name") != unfinished
        ]
        end_updates_with_steps(trace["traceEvents"])
        facts = {
            "format": FORMAT,
            "pytorch": str(torch.__version__),
            "peak_bytes": peaks[0],
            "reserved_bytes": peaks[1],
        }
        trace = {"stepcast_recording": facts, **trace}
        self.run.complete(trace)
        self.request.deliver(trace)
        leave(0)

    def at_exit(self) -> None:
        """A short script ends by itself, and has its whole steps recorded unless it failed."""
        has_failed = hasattr(sys, "last_value")
        if self.steps > self.unrecorded and os.getpid() == self.process and not has_failed:
            self.finish()


def slimmed(item: dict[str, Any]) -> dict[str, Any]:
    """An 8B model's step has some 200,000 events, which repeat a few strings."""
    for key in PROFILERS_OWN_KEYS:
        item.pop(key, None)
    for key in ("cat", "name"):
        if isinstance(item.get(key), str):
            item[key] = sys.intern(item[key])
    return item


def is_worth_keeping(event: dict[str, Any]) -> bool:
    is_host_memory = event.get("name") == "[memory]" and event["args"]["Device Type"] == 0
    return not is_host_memory and event.get("cat") != "fwdbwd"


def end_updates_with_steps(events: list[dict[str, Any]]) -> None:
    """An optimizer calls its hooks from inside its own range, so that is where the marks lie."""
    ranges = [each for each in events if each.get("cat") == "user_annotation"]
    marks = [each for each in ranges if each["name"].startswith("ProfilerStep#")]
    for update in (each for each in ranges if each["name"].startswith("Optimizer.step")):
        for mark in marks:
            if update["ts"] < mark["ts"] + mark["dur"] < update["ts"] + update["dur"]:
                update["dur"] = round(mark["ts"] + mark["dur"] - update["ts"] - 0.001, 3)


def leave(status: int) -> None:
    """Runs none of the script's handlers, which might save its weights."""
    sys.stdout.flush()
    sys.stderr.flush()
    os._exit(status)


def watch(request: Request) -> None:
    run: Run = RealRun(request.timed_steps)
    if request.card:  # importing this plugs the virtual device in
        run = importlib.import_module("stepcast_recorder.dry_run").DryRun(request, request.card)
    steps = Steps(request, run)
    register_optimizer_step_post_hook(steps.after_update)
    atexit.register(steps.at_exit)
