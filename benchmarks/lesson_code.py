"""Runs every line of PyTorch that the lessons show, and checks what they say of it.

Needs a GPU and Transformers: `python benchmarks/lesson_code.py`.
"""

import math
import queue
import tempfile
import textwrap
import threading
import time
import warnings
from collections.abc import Callable
from pathlib import Path
from typing import Any

import torch
import torch.distributed as dist
import yaml
from torch import Tensor, nn
from torch.distributed.fsdp import fully_shard
from torch.distributed.pipelining import PipelineStage, Schedule1F1B
from torch.nn import functional
from torch.utils.checkpoint import checkpoint
from torch.utils.data import DataLoader, TensorDataset
from transformers import GPT2Config, GPT2LMHeadModel

LESSONS = Path(__file__).parent.parent / "examples/lessons"
WIDTH = 256
Names = dict[str, Any]


def python_steps() -> dict[str, str]:
    """Each step's code, by its lesson and title. CUDA's lines end in semicolons."""
    return {
        f"{path.stem}: {step['title']}": step["code"]
        for path in sorted(LESSONS.glob("*.yaml"))
        for step in yaml.safe_load(path.read_text())["steps"]
        if "code" in step and ";\n" not in step["code"]
    }


def random(*shape: int) -> Tensor:
    return torch.randn(*shape, device="cuda")


def library_names() -> Names:
    return {
        "torch": torch,
        "math": math,
        "dist": dist,
        "ReduceOp": dist.ReduceOp,
        "F": functional,
        "DistributedDataParallel": nn.parallel.DistributedDataParallel,
        **{each.__name__: each for each in (checkpoint, fully_shard, PipelineStage, Schedule1F1B)},
    }


def job_names() -> Names:
    """What a lesson's lines take as given: a small job, in the middle of a step."""
    layers = [nn.Sequential(nn.Linear(WIDTH, WIDTH), nn.GELU()).cuda() for _ in range(8)]
    model, loss_fn = nn.Sequential(*layers), functional.mse_loss
    lr = torch.tensor(1e-3, device="cuda")
    optimizer = torch.optim.AdamW(model.parameters(), lr=lr, capturable=True)
    xs, ys = random(64, WIDTH), random(64, WIDTH)

    def train_step(x: Tensor, y: Tensor, _lr: Tensor) -> None:
        optimizer.zero_grad()
        loss_fn(model(x), y).backward()
        optimizer.step()

    train_step(xs, ys, lr)
    flags: queue.SimpleQueue[bool] = queue.SimpleQueue()
    flags.put(True)
    return {
        **library_names(),
        **{"layers": layers, "model": model, "my_layers": model, "optimizer": optimizer},
        **{"x": xs.clone(), "y": ys.clone(), "xs": xs, "ys": ys, "lr": lr, "loss_fn": loss_fn},
        **{"train_step": train_step, "train": model, "schedule": lambda: 1e-3},
        **{"loader": DataLoader(TensorDataset(xs.cpu(), ys.cpu()), 64), "batch": xs},
        **{"loss": loss_fn(model(xs), ys), "total": torch.zeros((), device="cuda")},
        **{"step": 0, "n": 1, "i": 0, "rank": 0, "stages": 1, "device": torch.device("cuda")},
        **{"flags": flags, "stop": threading.Event(), "graph": torch.cuda.CUDAGraph()},
        **{"main": torch.cuda.current_stream(), "side": torch.cuda.Stream()},
        **{"sent": [torch.cuda.Event()], "buffers": [xs.cpu().pin_memory()]},
        **{"a": random(WIDTH, WIDTH), "b": random(WIDTH, WIDTH), "w": random(WIDTH)},
        **{"grads": [random(1024) for _ in range(16)], "mask": torch.zeros((), device="cuda")},
        **{name: random(2, 4, 128, 64) for name in "qkv"},
        "layer_norm": lambda x: functional.layer_norm(x, x.shape[-1:]),
        "my_fast_layer_norm": lambda x, w, b: functional.layer_norm(x, w.shape, w, b[0]),
        "my_op": torch.compiler.disable(functional.silu),
        "stage": PipelineStage(model, 0, 1, torch.device("cuda")),
        "gpt2": GPT2LMHeadModel(GPT2Config(n_layer=1, n_embd=64, n_head=1)).cuda(),
    }


def runner(code: str, names: Names) -> Callable[[], None]:
    """The lines stand in a training loop, so they may break out of it."""
    program = compile("for _ in [0]:\n" + textwrap.indent(code, " "), "lesson", "exec")
    return lambda: exec(program, names)  # noqa: S102


def run_once(code: str) -> None:
    names = job_names()
    if "cuda.graph" in code:  # which cannot record while an earlier step's loss is alive
        del names["loss"]
    runner(code, names)()
    if "def block" in code:
        names["block"](names["x"])
    torch.cuda.synchronize()


def cost_of(action: Callable[[], object]) -> tuple[float, float]:
    """Its seconds, and the bytes that it adds at its peak."""
    action()
    torch.cuda.synchronize()
    torch.cuda.reset_peak_memory_stats()
    held, start = torch.cuda.memory_allocated(), time.perf_counter()
    for _ in range(50):
        action()
    torch.cuda.synchronize()
    return (time.perf_counter() - start) / 50, torch.cuda.max_memory_allocated() - held


def syncs(code: str) -> bool:
    run = runner(code, job_names())
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        torch.cuda.set_sync_debug_mode("warn")
        run()
        torch.cuda.set_sync_debug_mode("default")
    return any("called a synchronizing" in str(each.message) for each in caught)


def is_refused_if_strict(code: str) -> bool:
    names = job_names()
    runner(code.replace("@torch.compile", "@torch.compile(fullgraph=True)"), names)()
    torch.compiler.reset()
    try:
        names["block"](names["x"])
    except torch._dynamo.exc.Unsupported:  # noqa: SLF001
        return True
    return False


def ratios(steps: dict[str, str]) -> list[tuple[str, float, float]]:
    """Each is what is compared, the ratio, and the least that bears the lesson out."""
    names = job_names()
    x = random(16384, 4096).bfloat16()
    torch._dynamo.config.automatic_dynamic_shapes = False  # noqa: SLF001
    runner(steps["fusion: Let a compiler do it"], names)()
    apart = cost_of(lambda: x + torch.relu(names["layer_norm"](x)))[0]
    fused = cost_of(lambda: names["block"](x))[0]

    names.update({name: random(8, 16, 2048, 64).bfloat16() for name in "qkv"})
    names["mask"] = torch.full((2048, 2048), -math.inf).triu(1).cuda().bfloat16()
    stored = cost_of(runner(steps["attention: Every token meets every token"], names))
    tiled = cost_of(runner(steps["attention: Never store them"], names))

    def through_layers(code: str) -> None:
        names["x"] = random(65536, WIDTH).requires_grad_()
        runner(code, names)()
        names.pop("x").sum().backward()

    kept = cost_of(lambda: through_layers("x = model(x)"))
    again = cost_of(lambda: through_layers(steps["checkpointing: Forget, and compute again"]))
    even, odd = (random(side, side).bfloat16() for side in (4096, 4095))
    aligned, unaligned = cost_of(lambda: even @ even), cost_of(lambda: odd @ odd)
    return [
        ("Time, three kernels over one", apart / fused, 2.5),
        ("Time, stored scores over tiles", stored[0] / tiled[0], 2),
        ("Memory, likewise", stored[1] / tiled[1], 2),
        ("Memory, kept over checkpointed", kept[1] / again[1], 1.3),
        ("Time, an odd GEMM over an even one", unaligned[0] / aligned[0], 2),
    ]


def main() -> None:
    store = dist.FileStore(str(Path(tempfile.mkdtemp()) / "store"), 1)
    dist.init_process_group("nccl", store=store, rank=0, world_size=1)
    steps = python_steps()
    verdicts = {}
    for title, code in steps.items():
        try:
            run_once(code)
            verdicts[f"Runs: {title}"] = True
        except Exception as error:  # noqa: BLE001
            verdicts[f"Runs: {title}: {error!r:.300}"] = False
    for title in ("sync: Print the loss", "sync: A hidden sync"):
        verdicts[f"Syncs: {title}"] = syncs(steps[title])
    for title in ("queue: One training step", "worth: Or five minutes on the loop"):
        verdicts[f"Does not sync: {title}"] = not syncs(steps[title])
    verdicts["Strict mode refuses"] = is_refused_if_strict(steps["fusion: What breaks a chain"])
    for what, ratio, least in ratios(steps):
        verdicts[f"{what}: {ratio:.2f}, at least {least}"] = ratio >= least
    for what, holds in verdicts.items():
        print("ok  " if holds else "FAIL", what)
    dist.destroy_process_group()
    raise SystemExit(0 if all(verdicts.values()) else 1)


if __name__ == "__main__":
    main()
