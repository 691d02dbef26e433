"""Times a training step of GPT-2 124M in stepcast and in PyTorch, on this GPU and in one run.

Needs PyTorch with CUDA:  python benchmarks/gpt2.py build/default/bin/stepcast
"""

import argparse
import json
import statistics
import tempfile
import time
from collections.abc import Callable
from pathlib import Path

import torch
from kernels import Stepcast, report
from torch.nn import functional

LAYERS, WIDTH, HEADS, SEQUENCE, PADDED_VOCABULARY = 12, 768, 12, 1024, 50_304
CONFIG = Path(__file__).parent.parent / "examples/transformers/gpt2.json"
FASTEST = "kernels.fuse=true kernels.graph=true pipeline.pinned=true pipeline.log_loss_every=0"

Step = Callable[[], None]


def make_block() -> torch.nn.ModuleList:
    sizes = [(WIDTH, 3 * WIDTH), (WIDTH, WIDTH), (WIDTH, 4 * WIDTH), (4 * WIDTH, WIDTH)]
    norms = [torch.nn.LayerNorm(WIDTH) for _ in range(2)]
    return torch.nn.ModuleList(norms + [torch.nn.Linear(*size) for size in sizes])


def through(block: torch.nn.ModuleList, x: torch.Tensor) -> torch.Tensor:
    first_norm, second_norm, qkv, out, up, down = block
    q, k, v = qkv(first_norm(x)).unflatten(2, (3, HEADS, -1)).transpose(1, 3).unbind(2)
    mixed = functional.scaled_dot_product_attention(q, k, v, is_causal=True)
    x = x + out(mixed.transpose(1, 2).flatten(2))
    return x + down(functional.gelu(up(second_norm(x)), approximate="tanh"))


def make_step(batch: int, compiled: bool) -> Step:
    """With bf16 autocast and the fused AdamW, on a batch that is on the GPU already."""
    tokens = torch.nn.Embedding(PADDED_VOCABULARY, WIDTH)
    positions = torch.nn.Embedding(SEQUENCE, WIDTH)
    blocks = [make_block() for _ in range(LAYERS)]
    norm = torch.nn.LayerNorm(WIDTH)
    model = torch.nn.ModuleList([tokens, positions, *blocks, norm]).cuda()
    for table in (tokens, positions):
        torch.nn.init.normal_(table.weight, std=WIDTH**-0.5)
    optimizer = torch.optim.AdamW(model.parameters(), lr=3e-4, fused=True, capturable=True)
    inputs, targets = torch.randint(50_257, (2, batch, SEQUENCE), device="cuda")

    def loss() -> torch.Tensor:
        x = tokens(inputs) + positions.weight
        for block in blocks:
            x = through(block, x)
        logits = functional.linear(norm(x), tokens.weight)
        return functional.cross_entropy(logits.flatten(0, 1), targets.flatten())

    forward = torch.compile(loss) if compiled else loss

    def step() -> None:
        optimizer.zero_grad()
        with torch.autocast("cuda", torch.bfloat16, cache_enabled=False):
            result = forward()
        result.backward()
        optimizer.step()

    return step


def as_graph(step: Step) -> Step:
    """The whole step as one CUDA graph, the optimizer too."""
    with torch.cuda.stream(torch.cuda.Stream()):
        for _ in range(3):
            step()
    torch.cuda.synchronize()
    graph = torch.cuda.CUDAGraph()
    with torch.cuda.graph(graph):
        step()

    def replay(_keeps_its_tensors: Step = step) -> None:
        graph.replay()

    return replay


def step_us(step: Step) -> float:
    """The median over runs of ten steps. The first runs bring the GPU to its lasting clocks."""
    times = []
    for _ in range(10):
        start = time.perf_counter()
        for _ in range(10):
            step()
        torch.cuda.synchronize()
        times.append((time.perf_counter() - start) * 1e5)
    return statistics.median(times[5:])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("stepcast", help="the executable")
    arguments = parser.parse_args()
    print(f"{torch.cuda.get_device_name()}, PyTorch {torch.__version__}")

    def our_step_us(settings: str) -> float:
        flags = [word for each in f"{FASTEST} {settings}".split() for word in ("--set", each)]
        with tempfile.TemporaryDirectory() as folder:
            stepcast = Stepcast(arguments.stepcast, Path(folder))
            result = json.loads(stepcast.run("measure", str(CONFIG), *flags, "--json"))
        return float(result["measured"]["step_us"])

    # What one of eight GPUs does in a step of half a million tokens.
    large = our_step_us("batch=64 clip=1")
    print(f"Batch 64×{SEQUENCE}, clipped: {64 * SEQUENCE / large * 1e6:,.0f} tokens a second")
    ours = our_step_us("batch=8")
    eager, compiled = (make_step(8, compiled) for compiled in (False, True))
    rivals = {
        "eager": step_us(eager),
        "torch.compile": step_us(compiled),
        "torch.compile, as one CUDA graph": step_us(as_graph(compiled)),
    }
    report(f"GPT-2 124M, batch 8×{SEQUENCE}", ours, rivals)


if __name__ == "__main__":
    main()
