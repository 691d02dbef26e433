"""Times a training step of GPT-2 124M and of Llama 3.2 1B, in stepcast and in PyTorch, in one run.

It also holds fp8 against bf16, in speed and in loss. Needs PyTorch, and a Hopper GPU:

    python benchmarks/beside_pytorch.py build/default/bin/stepcast
"""

import argparse
import gc
import json
import statistics
import subprocess
import tempfile
import time
from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from typing import Any

import lean_decoder
import torch
from kernels import Stepcast, kernel_us, report, torch_kernel_us
from torch.nn.attention import SDPBackend, sdpa_kernel
from torch.nn.functional import scaled_dot_product_attention

CONFIGS = Path(__file__).parent.parent / "examples/transformers"
FUSED = ["kernels.fuse=true", "kernels.epilogues=true", "kernels.packed_qkv=true"]
FASTEST = [*FUSED, "kernels.graph=true", "pipeline.pinned=true", "pipeline.log_loss_every=0"]
JOBS = [("gpt2.json", 8, 1024), ("llama-3.2-1b.json", 2, 2048)]
COMPARED_STEPS = 200
# With no warm-up, the higher rate can make a wide model's first steps chaotic in any precision.
LEARNING_RATES = (1e-5, 1e-4)
# Each side warms up for so long, and then is timed for as long. A GPU at its power limit takes
# over a second to settle on its clock.
SECONDS = 3

Step = Callable[[], None]


def make_step(config: Path, batch: int, sequence: int) -> Step:
    """Compiled, with bf16 autocast and the fused AdamW, on a batch that is on the GPU already."""
    sizes = json.loads(config.read_text())
    with torch.device("cuda"):
        model = lean_decoder.Decoder(sizes, {"sequence": str(sequence), "gelu": "tanh"})
        tokens = torch.randint(sizes["vocab_size"], (batch, sequence))
    model.tokens.weight = model.head.weight
    optimizer = torch.optim.AdamW(model.parameters(), lr=3e-4, fused=True, capturable=True)
    loss_of = torch.compile(model, dynamic=False)

    def step() -> None:
        optimizer.zero_grad()
        with torch.autocast("cuda", torch.bfloat16, cache_enabled=False):
            loss = loss_of(tokens)
        loss.backward()
        optimizer.step()

    return step


def as_graph(step: Step) -> Step:
    """The whole step as one CUDA graph, the optimizer too."""
    with torch.cuda.stream(torch.cuda.Stream()):
        for _ in range(3):
            step()
    torch.cuda.synchronize()
    torch.cuda.empty_cache()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()

    def replay(_keeps_its_tensors: Step = step) -> None:
        graph.replay()

    return replay


def step_us(step: Step) -> float:
    """The median over runs of five steps."""

    def times() -> Iterator[float]:
        end = time.perf_counter() + SECONDS
        while (start := time.perf_counter()) < end:
            for _ in range(5):
                step()
            torch.cuda.synchronize()
            yield (time.perf_counter() - start) / 5 * 1e6

    list(times())
    return statistics.median(times())


def measured(stepcast: str, config: Path, settings: list[str]) -> Any:
    flags = [f"--set={each}" for each in (*FASTEST, *settings)] + [f"--duration={SECONDS}s"]
    with tempfile.TemporaryDirectory() as folder:
        answer = Stepcast(stepcast, Path(folder)).run("measure", str(config), *flags, "--json")
    return json.loads(answer)


def compare_attention(ours: Any, config: Path, batch: int, sequence: int) -> None:
    """One layer's, forward and backward. Ours is timed inside the step, at its lower clocks."""
    sizes = json.loads(config.read_text())
    heads = sizes.get("n_head") or sizes["num_attention_heads"]
    size = (sizes.get("n_embd") or sizes["hidden_size"]) // heads
    groups = sizes.get("num_key_value_heads", heads)
    q, k, v = (
        torch.randn(batch, sequence, count, size, device="cuda", dtype=torch.bfloat16)
        .transpose(1, 2)
        .requires_grad_()
        for count in (heads, groups, groups)
    )

    def both_passes(backend: SDPBackend) -> None:
        with sdpa_kernel(backend):
            y = scaled_dot_product_attention(q, k, v, is_causal=True, enable_gqa=groups != heads)
        torch.autograd.grad(y, (q, k, v), q.detach())

    backends = {"cuDNN": SDPBackend.CUDNN_ATTENTION, "FlashAttention-2": SDPBackend.FLASH_ATTENTION}
    others = {name: torch_kernel_us(partial(both_passes, each)) for name, each in backends.items()}
    layers = sizes.get("n_layer") or sizes["num_hidden_layers"]
    report("  Its attention", kernel_us(ours, "attention/") / layers, others)


def compare_losses(stepcast: str, config: Path, settings: list[str], rate: float) -> None:
    """tf32 is the control: its gap is what bf16's own rounding does to the same run."""

    def losses(precision: str) -> list[float]:
        words = [*settings, *FUSED, f"learning_rate={rate}", f"precision={precision}"]
        command = [f"{stepcast}-training-log", "-", str(COMPARED_STEPS), str(config), *words]
        return [float(line) for line in subprocess.check_output(command).split()]

    in_bf16 = losses("bf16")
    print(f"  At a rate of {rate:.0e}, bf16's loss goes from {in_bf16[0]:.3f} to {in_bf16[-1]:.3f}")
    for precision in ("fp8", "tf32"):
        gaps = [abs(a / b - 1) for a, b in zip(losses(precision), in_bf16, strict=True)]
        print(
            f"    {precision}'s differs by {gaps[-1]:.2%} at the end, {statistics.mean(gaps):.2%} "
            f"on average, and {max(gaps):.2%} at step {gaps.index(max(gaps)) + 1}"
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stepcast", help="the executable")
    stepcast = parser.parse_args().stepcast
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}")

    for name, batch, sequence in JOBS:
        config, settings = CONFIGS / name, [f"batch={batch}", f"sequence={sequence}"]
        ours = measured(stepcast, config, settings)
        in_fp8 = measured(stepcast, config, [*settings, "precision=fp8"])
        others = {"stepcast in fp8": in_fp8["measured"]["step_us"]}
        others["torch.compile, as one graph"] = step_us(
            as_graph(make_step(config, batch, sequence))
        )
        report(f"{name}, batch {batch}×{sequence}", ours["measured"]["step_us"], others)
        compare_attention(ours, config, batch, sequence)
        gc.collect()
        torch.cuda.empty_cache()
        for rate in LEARNING_RATES:
            compare_losses(stepcast, config, settings, rate)


if __name__ == "__main__":
    main()
