"""GPT-2 and Llama in plain PyTorch: what `framework=pytorch` stands for."""

import functools
from typing import Any

import torch
from torch import Tensor, nn
from torch.nn import functional
from torch.utils import checkpoint

aten = torch.ops.aten


def to_fp8(values: Tensor, dtype: torch.dtype = torch.float8_e4m3fn) -> tuple[Tensor, Tensor]:
    most = torch.finfo(dtype).max
    scale = most / values.abs().max().float().clamp(min=1e-12)
    return (values.float() * scale).clamp(-most, most).to(dtype), scale.reciprocal()


def fp8_product(rows: tuple[Tensor, Tensor], columns: tuple[Tensor, Tensor], fast: bool) -> Tensor:
    """Each operand is a matrix with k along its rows, and its scale."""
    a, b = rows[0].contiguous(), columns[0].contiguous().t()
    return torch._scaled_mm(a, b, rows[1], columns[1], None, None, torch.bfloat16, fast)


class Fp8Product(torch.autograd.Function):
    @staticmethod
    def forward(context: Any, inputs: Tensor, weight: Tensor) -> Tensor:
        context.save_for_backward(inputs, weight)
        return fp8_product(to_fp8(inputs), to_fp8(weight), fast=True)

    @staticmethod
    def backward(context: Any, *gradients: Tensor) -> tuple[Tensor, Tensor]:
        inputs, weight = (to_fp8(each.t()) for each in context.saved_tensors)
        gradient, scale = to_fp8(gradients[0], torch.float8_e5m2)
        return (
            fp8_product((gradient, scale), weight, fast=False),
            fp8_product((gradient.t(), scale), inputs, fast=False),
        )


class Fp8Linear(nn.Linear):
    def forward(self, inputs: Tensor) -> Any:
        return Fp8Product.apply(inputs.flatten(0, 1), self.weight).view(*inputs.shape[:2], -1)


def rotated(heads: Tensor, cos: Tensor, sin: Tensor) -> Tensor:
    half = heads.shape[-1] // 2
    return heads * cos + torch.cat([-heads[..., half:], heads[..., :half]], -1) * sin


class Gpt2Block(nn.Module):
    def __init__(self, config: dict[str, Any], gelu: str) -> None:
        super().__init__()
        self.gelu = gelu
        width, self.heads = config["n_embd"], config["n_head"]
        self.first_norm, self.second_norm = nn.LayerNorm(width), nn.LayerNorm(width)
        self.qkv, self.output = nn.Linear(width, 3 * width), nn.Linear(width, width)
        self.up, self.down = nn.Linear(width, 4 * width), nn.Linear(4 * width, width)

    def forward(self, x: Tensor) -> Any:
        qkv = self.qkv(self.first_norm(x)).chunk(3, -1)
        q, k, v = (each.unflatten(-1, (self.heads, -1)).transpose(1, 2) for each in qkv)
        mixed = functional.scaled_dot_product_attention(q, k, v, is_causal=True)
        x = x + self.output(mixed.transpose(1, 2).flatten(2))
        return x + self.down(functional.gelu(self.up(self.second_norm(x)), approximate=self.gelu))


class LlamaBlock(nn.Module):
    def __init__(self, config: dict[str, Any], linear: type[nn.Linear]) -> None:
        super().__init__()
        width, inner = config["hidden_size"], config["intermediate_size"]
        self.size = width // config["num_attention_heads"]
        narrow = self.size * config["num_key_value_heads"]
        self.first_norm, self.second_norm = nn.RMSNorm(width), nn.RMSNorm(width)
        self.qkv = nn.ModuleList(linear(width, each, False) for each in (width, narrow, narrow))
        self.output, self.down = linear(width, width, False), linear(inner, width, False)
        self.gate, self.up = linear(width, inner, False), linear(width, inner, False)

    def forward(self, x: Tensor, *angles: Tensor) -> Any:
        normal = self.first_norm(x)
        q, k, v = (each(normal).unflatten(-1, (-1, self.size)).transpose(1, 2) for each in self.qkv)
        mixed = functional.scaled_dot_product_attention(
            rotated(q, *angles), rotated(k, *angles), v, is_causal=True, enable_gqa=True
        )
        x = x + self.output(mixed.transpose(1, 2).flatten(2))
        normal = self.second_norm(x)
        return x + self.down(functional.silu(self.gate(normal)) * self.up(normal))


def selective_contexts() -> Any:
    """Keeps attention's result and every other GEMM's."""
    gemms = {False: 0, True: 0}

    def keeps(context: Any, operator: Any, *_: object, **__: object) -> bool:
        if operator == aten.mm.default:
            gemms[context.is_recompute] += 1
            return gemms[context.is_recompute] % 2 == 1
        return "scaled_dot_product" in str(operator)

    return checkpoint.create_selective_checkpoint_contexts(keeps)


class Decoder(nn.Module):
    def __init__(self, config: dict[str, Any], settings: dict[str, str]) -> None:
        super().__init__()
        self.recompute = settings.get("recompute", "false")
        self.is_gpt2 = config["model_type"] == "gpt2"
        width = config["n_embd" if self.is_gpt2 else "hidden_size"]
        vocabulary = -(-config["vocab_size"] // 128) * 128
        self.tokens, self.head = (
            nn.Embedding(vocabulary, width),
            nn.Linear(width, vocabulary, False),
        )
        self.norm = nn.LayerNorm(width) if self.is_gpt2 else nn.RMSNorm(width)
        sequence = int(settings["sequence"])
        if self.is_gpt2:
            self.tokens.weight = self.head.weight
            self.places = nn.Parameter(0.02 * torch.randn(sequence, width))
            gelu = settings.get("gelu", "none")
            self.blocks = nn.ModuleList(Gpt2Block(config, gelu) for _ in range(config["n_layer"]))
            return
        linear = Fp8Linear if settings.get("precision") == "fp8" else nn.Linear
        layers = range(config["num_hidden_layers"])
        self.blocks = nn.ModuleList(LlamaBlock(config, linear) for _ in layers)
        angles = torch.rand(sequence, width // config["num_attention_heads"])
        self.angles = nn.Buffer(torch.stack([angles.cos(), angles.sin()]))

    def forward(self, tokens: Tensor) -> Tensor:
        x = self.tokens(tokens) + self.places if self.is_gpt2 else self.tokens(tokens)
        angles = () if self.is_gpt2 else self.angles.to(x.dtype).unbind()
        recomputed = functools.partial(checkpoint.checkpoint, use_reentrant=False)
        for block in self.blocks:
            if self.recompute == "selective":
                x = recomputed(block, x, *angles, context_fn=selective_contexts)
            else:
                x = recomputed(block, x, *angles) if self.recompute == "true" else block(x, *angles)
        logits = self.head(self.norm(x)).float()
        return functional.cross_entropy(logits.flatten(0, 1), tokens.flatten())
