"""Sets a process up to train on the virtual device, and completes its trace."""

from __future__ import annotations

import gc
from typing import Any

import torch

from stepcast_recorder import collectives, device, dry_trace, loaders, network, triton_kernels
from stepcast_recorder.operators import Operators
from stepcast_recorder.request import Card, Request, UnsupportedError
from stepcast_recorder.values import Values

OLDEST_PYTORCH = "2.8"


def refuse_graphs(*_: object, **__: object) -> None:
    raise UnsupportedError(
        'a dry run cannot capture a CUDA graph; record it without, and add "--what-if graph"'
    )


def mark_returns_from_backward() -> None:
    """On a busy machine a thread is slow to wake, which must not pass for the script's own work."""
    autograd: Any = torch.autograd
    run_backward = autograd._engine_run_backward

    def run_and_mark(*args: Any, **kwargs: Any) -> Any:
        gradients = run_backward(*args, **kwargs)
        with torch.profiler.record_function("backward has returned"):
            return gradients

    autograd._engine_run_backward = run_and_mark


class DryRun:
    timed_steps = 0
    activities = (torch.profiler.ProfilerActivity.CPU,)
    with_stack = False

    def __init__(self, request: Request, card: Card) -> None:
        if torch.__version__ < OLDEST_PYTORCH:
            raise UnsupportedError(f"a dry run needs PyTorch {OLDEST_PYTORCH} or later")
        self.card = card
        self.values = Values(on_guess=(lambda: None) if request.keeps_network else network.close)
        self.operators = Operators(self.values)
        loaders.unwatch(self.operators)
        mark_returns_from_backward()
        collectives.be_first_of(request.gpus)
        triton_kernels.stand_in(card, self.values)
        cuda: Any = torch.cuda
        cuda._device_count_nvml = lambda: -1  # which would count the machine's real GPUs
        cuda.CUDAGraph.capture_begin = refuse_graphs

    def start_timing(self) -> None:
        pass

    def stop_timing(self) -> None:
        pass

    def start_profiling(self) -> None:
        self.operators.host_weights = None
        self.operators.places = []
        gc.disable()  # a collection would pass for the script's own work
        device.start_log()

    def complete(self, trace: dict[str, Any]) -> None:
        events, origin = trace["traceEvents"], trace["baseTimeNanoseconds"]
        events += list(dry_trace.place_events(events, self.operators.places or [], origin))
        events += dry_trace.device_events(device.stop_log(), origin)
        card = self.card
        trace["deviceProperties"] = [
            {
                "id": 0,
                "name": card.name,
                "totalGlobalMem": card.memory,
                "computeMajor": card.major,
                "computeMinor": card.minor,
                "numSms": card.sms,
            }
        ]
        guesses = [
            {"source": source, "value": value, "reads": reads}
            for (source, value), reads in self.values.guesses.items()
        ]
        trace["stepcast_recording"].update(machine=card.machine_file, guesses=guesses)
