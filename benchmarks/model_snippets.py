"""Runs the advice's snippets that change a model, against the model as it was.

Both sides start from the same weights, and see the same batches. Needs a GPU, Transformers and
torchao: `python benchmarks/model_snippets.py`.
"""

from collections.abc import Callable
from typing import Any

import torch
from jobs import take_advice
from torch import Tensor, nn
from torch.nn import functional
from transformers import AutoModelForCausalLM, LlamaConfig

STEPS, VOCABULARY = 30, 1001

# The most that a step's loss may differ by, as a share of it. A padded vocabulary has more tokens
# to spread its first guesses over, and fp8 rounds each operand by up to 6%.
TOLERANCES = {
    "channels_last": 1e-2,
    "fused_optimizer": 1e-2,
    "fused_attention": 1e-2,
    "fused_loss": 1e-2,
    "recompute": 1e-3,
    "no_recompute": 1e-3,
    "fp8": 5e-2,
    "pad": 2e-2,
}


def image_job() -> tuple[Any, Callable[[], Tensor]]:
    layers = [nn.Conv2d(3, 32, 3), nn.BatchNorm2d(32), nn.ReLU(), nn.Conv2d(32, 10, 3)]
    model = nn.Sequential(*layers).cuda()
    images, labels = torch.randn(64, 3, 32, 32).cuda(), torch.randint(10, (64,)).cuda()
    return model, lambda: functional.cross_entropy(model(images).mean((2, 3)), labels)


def text_job(snippet: str, is_changed: bool) -> tuple[Any, Callable[[], Tensor]]:
    sizes = {"hidden_size": 256, "intermediate_size": 512, "num_attention_heads": 4}
    config = LlamaConfig(vocab_size=VOCABULARY, num_hidden_layers=2, use_cache=False, **sizes)
    model = AutoModelForCausalLM.from_config(config, attn_implementation="eager").cuda()
    tokens = torch.randint(VOCABULARY, (10, 256)).cuda()  # so that the last chunk is short
    if snippet == "no_recompute":
        take_advice("recompute", model=model)
    if snippet != "fused_loss" or not is_changed:
        return model, lambda: model(tokens, labels=tokens).loss
    head_loss = take_advice(snippet)["head_loss"]
    labels = functional.pad(tokens[:, 1:], (0, 1), value=-100)
    return model, lambda: head_loss(model.lm_head, model.base_model(tokens)[0], labels)


def losses(snippet: str, is_changed: bool) -> Tensor:
    torch.manual_seed(1)
    model, loss_of = image_job() if snippet == "channels_last" else text_job(snippet, is_changed)
    if is_changed and snippet == "pad":  # which makes new weights, so before the optimizer
        take_advice(snippet, model=model)
    optimizer = torch.optim.AdamW(model.parameters(), lr=3e-4)
    seen = []
    for step in range(STEPS):
        if is_changed and step == 2:  # the optimizer has state by then
            take_advice(snippet, model=model, optimizer=optimizer)
        with torch.autocast("cuda", torch.bfloat16):
            loss = loss_of()
        loss.backward()
        optimizer.step()
        optimizer.zero_grad()
        seen.append(loss.detach())
    return torch.stack(seen)


def main() -> None:
    misses = 0
    for snippet, allowed in TOLERANCES.items():
        wanted = losses(snippet, is_changed=False)
        error = float((losses(snippet, is_changed=True) / wanted - 1).abs().max())
        misses += not error <= allowed
        fall = f"the loss falls from {wanted[0]:.2f} to {wanted[-1]:.2f}"
        print(f"{snippet:<17}{error:.1e} (allowed {allowed:.0e}); {fall}", flush=True)
    raise SystemExit(1 if misses else 0)


if __name__ == "__main__":
    main()
