"""Sees every operator of a dry run on its way to the virtual device.

It has a kernel for each under a dispatch key below autograd and autocast. A TorchDispatchMode would
change what autograd does, and what the profiler records.
"""

from __future__ import annotations

import ctypes
import functools
import os
import threading
import time
from pathlib import Path
from typing import Any

import torch
from torch._C import DispatchKey, DispatchKeySet
from torch._C._dynamo import eval_frame
from torch._ops import OpOverload, resolve_key

from stepcast_recorder import collectives, mirroring, workspaces
from stepcast_recorder.host_weights import HostWeights
from stepcast_recorder.mirroring import KEY
from stepcast_recorder.places import Place, current_place
from stepcast_recorder.signature import signature_of
from stepcast_recorder.values import Values, tensors_in

KEYS_BELOW = torch._C._dispatch_keyset_full_after(KEY)
WATCHED = ("aten", "c10d")
COMPOSITE = DispatchKey.CompositeImplicitAutograd
UNWATCHED = {
    # A subclass such as Parameter is made of what these return, which Python must not have seen.
    "aten::detach",
    "aten::alias",
    # 2 ** x passes this a number that is on the GPU, which Python cannot take.
    "aten::pow.Tensor_Tensor_out",
}
NEVER_COMPILED = eval_frame._FrameExecStrategy(*[eval_frame._FrameAction.SKIP] * 2)


@functools.cache
def operator_named(name: str) -> OpOverload:
    namespace, _, rest = name.partition("::")
    packet, _, overload = rest.partition(".")
    op: OpOverload = getattr(getattr(getattr(torch.ops, namespace), packet), overload or "default")
    return op


def free_key() -> None:
    """From 2.16 on, the key serves PyTorch's fake tensors in C++. Its Python ones do as well."""
    os.environ["CPP_FAKETENSOR"] = "0"
    library = ctypes.CDLL(str(Path(torch.__file__).parent / "lib/libtorch_cpu.so"))
    dispatcher = library._ZN3c1010Dispatcher13realSingletonEv
    dispatcher.restype = ctypes.c_void_p
    deregister_fallback = library._ZN3c1010Dispatcher19deregisterFallback_ENS_11DispatchKeyE
    deregister_fallback(ctypes.c_void_p(dispatcher()), int(KEY))


class Depth(threading.local):
    count = 0


class Operators:
    def __init__(self, values: Values) -> None:
        self.values = values
        self.host_weights: HostWeights | None = HostWeights()
        # Once it is a list: the time, the thread and the place of each outermost operator.
        self.places: list[tuple[int, int, Place]] | None = None
        self.calls_to_device = 0
        self._depth = Depth()

        self._libraries = {name: torch.library.Library(name, "IMPL") for name in ("_", *WATCHED)}
        if torch._C._dispatch_has_backend_fallback(KEY):
            free_key()
        self._libraries["_"].fallback(torch.library.fallthrough_kernel, "Fake")
        for name in torch._C._dispatch_get_all_op_names():
            is_composite = torch._C._dispatch_has_kernel_for_dispatch_key(name, COMPOSITE)
            if name.partition("::")[0] in WATCHED and name not in UNWATCHED and not is_composite:
                self._watch(name)
        include = torch._C._dispatch_tls_set_dispatch_key_included
        include(KEY, True)
        os.register_at_fork(after_in_child=lambda: include(KEY, False))  # a DataLoader's worker
        # Otherwise torch.tensor(..., device="cuda") copies its data with this key switched off.
        torch._C._set_only_lift_cpu_tensors(True)

    def _watch(self, name: str) -> None:
        def kernel(keys: DispatchKeySet, /, *args: Any, **kwargs: Any) -> Any:
            op, keys = operator_named(name), keys & KEYS_BELOW
            # A tensor subclass comes back with plain tensors, unless it is tracing.
            if keys.has(DispatchKey.Python) or torch.compiler.is_compiling():
                return pass_on(op, keys, args, kwargs)
            with torch._C.DisableTorchFunction():
                return self._call(op, keys, args, kwargs)

        eval_frame.set_code_exec_strategy(kernel.__code__, NEVER_COMPILED)
        library: Any = self._libraries[name.partition("::")[0]].m
        library.impl(name, "Fake", kernel, True)

    def _call(self, op: OpOverload, keys: DispatchKeySet, args: Any, kwargs: dict[str, Any]) -> Any:
        def on_device() -> Any:
            self._depth.count += 1
            try:
                return pass_on(op, keys, args, kwargs)
            finally:
                self._depth.count -= 1

        signature = signature_of(op)
        is_outermost = self._depth.count == 0
        if is_outermost and self.places is not None:
            self.places.append((time.time_ns(), threading.get_native_id(), current_place()))
        if not signature.changes_values:
            return pass_on(op, keys, args, kwargs)

        arguments: mirroring.Arguments = dict([*enumerate(args), *kwargs.items()])
        device = kwargs.get("device")
        if keys.has(DispatchKey.CUDA) or (device is not None and device.type == "cuda"):
            self.calls_to_device += 1
            if op.namespace == "c10d":
                return collectives.run(op, args, self.values)
            result = mirroring.run(op, arguments, on_device, self.values)
            if signature.name in workspaces.CONVOLUTIONS:
                with mirroring.unseen():
                    size = workspaces.of_convolution(signature.name, args, result)
                    torch.empty(size, dtype=torch.uint8, device=args[0].device)
            return result

        if not self.host_weights:
            return on_device()
        tensors = [each for value in args for each in tensors_in(value)]
        if self.host_weights.skips(signature, tensors, is_outermost):
            return args[0]
        result = on_device()
        for each in signature.new_in(result):
            self.host_weights.note_new(each)
        return result


def pass_on(op: OpOverload, keys: DispatchKeySet, args: Any, kwargs: dict[str, Any]) -> Any:
    signature = signature_of(op)
    if not signature.takes_number_as_tensor(args):
        return op.redispatch(keys, *args, **kwargs)
    # The 2 of x * 2 has become a Python number again, which redispatch refuses.
    with torch._C.DisableTorchFunction():
        if torch._C._should_allow_numbers_as_tensors(signature.name):
            key = keys.remove(DispatchKey.PythonDispatcher).highestPriorityTypeId()
            return op._op_dk(resolve_key(op, key), *args, **kwargs)
        with mirroring.unseen():
            args = signature.with_numbers_as_tensors(args)
        return op.redispatch(keys, *args, **kwargs)
