"""Stands in for Triton's compiler, so that torch.compile makes its real fusions with no GPU."""

from __future__ import annotations

import ast
import collections
import inspect
import math
import os
import re
from typing import Any

import torch
from torch import Tensor

from stepcast_recorder.device import Kernel
from stepcast_recorder.imports import after_import
from stepcast_recorder.request import Card
from stepcast_recorder.values import Values

# What costs more than a plain instruction for each element.
ARITHMETIC = {
    "exponential": r"\.(?:exp2?|log(?:1p|2)?|sigmoid|cos|sin|pow)\(|online_softmax_combine",
    "erf": r"\.(?:erf|tanh)\(",
    "random": r"tl\.randn?\(",
    "normalisation": r"welford_reduce",
}


class InductorKernel:
    """Launches as one of Inductor's does, and records what its source says of its work.

    The last operand of its range in the trace is a list: the bytes read and written, the elements,
    the length of a reduction, and how often an element meets plain arithmetic and each other kind.
    """

    def __init__(self, name: str, source: str, values: Values) -> None:
        self.name, self.kernel, self.values = name, Kernel(name), values
        function = next(
            node
            for node in ast.parse(source).body
            if isinstance(node, ast.FunctionDef) and node.name == name
        )
        self.parameters = [argument.arg for argument in function.args.args]
        body = "\n".join(map(ast.unparse, function.body))
        self.loads = collections.Counter(re.findall(r"tl\.load\((\w+)", body))
        self.stores = collections.Counter(re.findall(r"tl\.(?:store|atomic_\w+)\((\w+)", body))
        plain = len(re.findall(r"^\s*tmp\d+ = (?!tl\.load|tl\.full|[-\d.e]+$)", body, re.MULTILINE))
        self.arithmetic = [plain, *(len(re.findall(each, body)) for each in ARITHMETIC.values())]

    def run(self, *args: Any, stream: int, **_: object) -> None:
        given = dict(zip(self.parameters, args, strict=False))
        extents = {name: size for name, size in given.items() if name.endswith("numel")}
        tensors = {name: each for name, each in given.items() if isinstance(each, Tensor)}
        elements = (
            math.prod(extents.values()) if extents else max(map(Tensor.numel, tensors.values()))
        )
        reduced = math.prod(size for name, size in extents.items() if name.startswith("r"))

        def moved(accesses: collections.Counter[str]) -> int:
            return sum(
                min(each.numel(), elements * accesses[name]) * each.element_size()
                for name, each in tensors.items()
            )

        work = [moved(self.loads), moved(self.stores), elements, reduced, *self.arithmetic]
        with torch._C._profiler._RecordFunctionFast(self.name, (*args, work)):
            self.kernel.launch(stream)
        for name in self.stores.keys() & tensors.keys():
            self.values.forget(tensors[name])


class Driver:
    """What Inductor and Triton's autotuner ask of a GPU."""

    def __init__(self, card: Card) -> None:
        self.card, self.utils = card, self

    def get_current_target(self) -> Any:
        from triton.backends.compiler import GPUTarget

        return GPUTarget("cuda", 10 * self.card.major + self.card.minor, 32)

    def get_benchmarker(self) -> Any:
        return lambda run, quantiles=None, **_: [1.0] * len(quantiles) if quantiles else 1.0

    def get_current_device(self) -> int:
        return torch.cuda.current_device()

    def get_active_torch_device(self) -> torch.device:
        return torch.device("cuda", self.get_current_device())

    def get_device_properties(self, _: int) -> dict[str, int]:
        return {"max_shared_mem": self.card.shared_per_sm, "multiprocessor_count": self.card.sms}


def stand_in(card: Card, values: Values) -> None:
    os.environ["TORCHINDUCTOR_COMPILE_THREADS"] = "1"
    # What they would store holds these stand-ins, and lasts no longer than this run.
    os.environ.update(TORCHINDUCTOR_FX_GRAPH_CACHE="0", TORCHINDUCTOR_AUTOGRAD_CACHE="0")

    def for_inductor(module: Any) -> None:
        module.AsyncCompile.triton = lambda _, name, source, **__: InductorKernel(
            name, source, values
        )

    def for_helpers(module: Any) -> None:
        module.set_driver_to_gpu = lambda: None  # it would load a real one

    def for_padding(module: Any) -> None:
        def should_pad(_: object, a: Tensor, b: Tensor, *__: object, **___: object) -> bool:
            """Inductor would time both ways. On an H100 it pads k and n, and not m alone."""
            sizes = (*a.shape[-2:], b.shape[-1])
            m, k, n = (size if isinstance(size, int) else size.node.hint for size in sizes)
            pack = module.get_alignment_size(a)
            is_bound = module.is_mm_compute_bound
            arguments = (m, k, n, a.dtype, a.device)[: len(inspect.signature(is_bound).parameters)]
            return bool(k % pack or n % pack) and is_bound(*arguments)

        module._should_pad = should_pad

    def run_handwritten(function: Any, *args: Any, warmup: bool = False, **kwargs: Any) -> None:
        tensors = [each for each in (*args, *kwargs.values()) if isinstance(each, Tensor)]
        if not warmup:
            with torch._C._profiler._RecordFunctionFast(function.fn.__name__, tensors):
                Kernel(function.fn.__name__).launch(torch.cuda.current_stream().cuda_stream)

    def for_triton(module: Any) -> None:
        module.runtime.driver.set_active(Driver(card))
        module.runtime.JITFunction.run = run_handwritten

    after_import("torch._inductor.async_compile", for_inductor)
    after_import("torch._inductor.fx_passes.pad_mm", for_padding)
    after_import("torch._inductor.runtime.triton_helpers", for_helpers)
    after_import("triton", for_triton)
