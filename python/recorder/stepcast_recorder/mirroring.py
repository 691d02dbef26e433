"""Runs an operator on the virtual device, and on the mirrors of its tensors where it has them."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import torch
from torch import Tensor
from torch._ops import OpOverload

from stepcast_recorder.signature import Signature, signature_of
from stepcast_recorder.values import Values, is_small, tensors_in

# PyTorch has this dispatch key, and needs it for nothing else.
KEY = torch._C._parse_dispatch_key("Fake")
assert KEY is not None
ONLY_KEY = torch._C.DispatchKeySet(KEY)

Arguments = dict[int | str, Any]  # by place, or else by keyword


@contextmanager
def unseen() -> Iterator[None]:
    """Keeps the recorder's own operators from the recorder and from the profiler."""
    torch._C._autograd._enable_record_function(False)
    try:
        with torch._C._ExcludeDispatchKeyGuard(ONLY_KEY), torch._C._AutoDispatchBelowAutograd():
            yield
    finally:
        torch._C._autograd._enable_record_function(True)


def inputs_of(signature: Signature, arguments: Arguments) -> list[Tensor]:
    read = (value for key, value in arguments.items() if key not in signature.overwritten)
    return [each for value in read for each in tensors_in(value)]


def run_on_mirrors(op: OpOverload, arguments: Arguments, values: Values) -> list[Tensor] | None:
    """Returns what it wrote, and then its new results. None if the CPU cannot run it."""
    signature = signature_of(op)
    on_cpu: Arguments = {}
    for key, value in arguments.items():
        if key in signature.overwritten and isinstance(value, Tensor):
            on_cpu[key] = torch.zeros(value.shape, dtype=value.dtype, device="cpu")
        else:
            on_cpu[key] = values.on_cpu(value, key in signature.written)
    args = [value for key, value in on_cpu.items() if isinstance(key, int)]
    kwargs = {key: value for key, value in on_cpu.items() if isinstance(key, str)}
    if signature.takes_number_as_tensor(args):
        args = signature.with_numbers_as_tensors(args)
    try:
        result = op(*args, **kwargs)
    except (RuntimeError, IndexError):  # it has no kernel there, or a guess made no sense
        return None
    return signature.written_in(on_cpu) + signature.new_in(result)


def resize_by_values(
    signature: Signature, results: list[Tensor], computed: list[Tensor] | None, values: Values
) -> None:
    """An operator such as nonzero has read its result's size from the device, as zero."""
    if computed is None:
        if any(result.numel() == 0 for result in results):
            values.note_guess(f"an empty result of {signature.name}")
        return
    for result, value in zip(results, computed, strict=False):
        if result.shape != value.shape:
            result.resize_(value.shape)


def run(op: OpOverload, arguments: Arguments, on_device: Callable[[], Any], values: Values) -> Any:
    signature = signature_of(op)
    if signature.name == "_local_scalar_dense":
        on_device()
        with unseen():
            value = values.read(arguments[0])
            return value.item() if value is not None else 0
    if signature.name == "copy_" and arguments[0].is_cpu:
        result = on_device()
        with unseen():
            if (value := values.read(arguments[1])) is not None:
                result.copy_(value)
        return result
    if "empty" in signature.name:
        result = on_device()
        values.forget(result)
        return result

    inputs = inputs_of(signature, arguments)
    is_known = all(map(values.has, inputs))
    is_guess = is_known and any(map(values.is_guess, inputs))
    # The operators inside this one may change what it reads, if it works in place.
    computed = None
    is_in_place = bool(signature.written - signature.overwritten)
    if is_known and is_in_place:
        with unseen():
            computed = run_on_mirrors(op, arguments, values)
    result = on_device()

    new_results = signature.new_in(result)
    for each in new_results:
        values.forget(each)
    results = signature.written_in(arguments) + new_results
    if not any(map(is_small, results)):
        for each in results:
            values.forget(each)
        return result
    with unseen():
        if is_known and not is_in_place and all(map(is_small, results)):
            computed = run_on_mirrors(op, arguments, values)
        if signature.is_sized_by_values:
            resize_by_values(signature, results, computed, values)
            if is_guess and signature.name != "index":
                values.note_guess(f"the size of the result of {signature.name}")
        for at, each in enumerate(results):
            if computed is not None and computed[at].shape == each.shape:
                values.assign(each, computed[at], is_guess)
            else:
                values.guess(each, signature.name, inputs[0] if inputs else None)
    return result
