"""Training jobs to hold forecasts against. Each trains for 20 steps on random data.

    stepcast record --timed-steps 10 -o JOB.json.gz -- python benchmarks/jobs.py JOB
    stepcast record --dry -o JOB.dry.json.gz -- python benchmarks/jobs.py JOB

In place of JOB, a config.json with stepcast's settings trains that model: `jobs.py FILE batch=4`.
Any job takes `precision`, `weights` and `kernels.fuse`. `update=foreach` and `update=loop` choose
an optimizer that is not fused. `advice=fp8,recompute` runs those snippets of `stepcast advise` on
the job before it trains.
"""

import json
import sys
from collections.abc import Callable
from pathlib import Path
from typing import Any

import lean_decoder
import torch
from torch import Tensor, nn
from torch.nn import functional

Job = tuple[nn.Module, Callable[[], Tensor]]  # a model, and its loss on a batch
Settings = dict[str, str]
STEPS = 20
SNIPPETS = Path(__file__).parents[1] / "sim/session/snippets.hpp"


def take_advice(snippet: str, **names: Any) -> dict[str, Any]:
    """Runs a snippet among those names, and returns them with what it has defined."""
    code = SNIPPETS.read_text().split(f' {snippet} = python(R"py(')[1].split(')py"')[0]
    names["torch"] = torch
    exec(code, names)
    return names


def autocast_of(settings: Settings) -> torch.dtype | None:
    if settings.get("weights") == "bf16" or "cluster.gpus" in settings:
        return None
    return {"fp32": None, "fp16": torch.float16}.get(settings.get("precision", ""), torch.bfloat16)


def train(model: nn.Module, loss_of: Callable[[], Tensor], settings: Settings) -> None:
    torch.set_default_device(None)  # which would slow each operator's call
    if settings.get("weights") == "bf16":
        model.bfloat16()
    if "cluster.gpus" in settings:
        first_rank_of(model, settings)
    weights = [each for each in model.parameters() if each.requires_grad]
    update = settings.get("update", "fused")
    optimizer = torch.optim.AdamW(
        weights, lr=1e-5, fused=update == "fused", foreach=update == "foreach"
    )
    for snippet in filter(None, settings.get("advice", "").split(",")):
        take_advice(snippet, model=model, optimizer=optimizer)
    if settings.get("kernels.fuse") == "true":
        loss_of = torch.compile(loss_of)
    if settings.get("kernels.fuse") == "layers":
        for layers in filter(lambda each: isinstance(each, nn.ModuleList), model.modules()):
            for layer in layers.children():
                layer.compile()
    autocast = autocast_of(settings)
    scaler = torch.amp.GradScaler(enabled=autocast == torch.float16)
    model.train()
    for _ in range(STEPS):
        with torch.autocast("cuda", autocast, enabled=autocast is not None):
            loss = loss_of()
        scaler.scale(loss).backward()
        scaler.unscale_(optimizer)
        nn.utils.clip_grad_norm_(weights, 1.0)
        scaler.step(optimizer)
        scaler.update()
        optimizer.zero_grad()
        loss.item()


def transformers_model(config: dict[str, Any], settings: Settings) -> Any:
    from transformers import AutoConfig, AutoModelForCausalLM

    is_eager = settings.get("kernels.attention") == "materialised"
    model = AutoModelForCausalLM.from_config(
        AutoConfig.for_model(**config, use_cache=False),
        attn_implementation="eager" if is_eager else "sdpa",
    )
    if settings.get("recompute") == "true":
        model.gradient_checkpointing_enable({"use_reentrant": False})
    return model


def first_rank_of(model: Any, settings: Settings) -> None:
    """Under FSDP, whose collectives send nothing. So one GPU shows a rank's kernels and memory."""
    from torch.distributed import device_mesh, fsdp
    from torch.testing._internal.distributed.fake_pg import FakeStore

    ranks = int(settings["cluster.gpus"])
    torch.distributed.init_process_group("fake", store=FakeStore(), rank=0, world_size=ranks)
    blocks = model.blocks if isinstance(model, lean_decoder.Decoder) else model.model.layers
    for unit in [*blocks, model]:
        fsdp.fully_shard(
            unit,
            mesh=device_mesh.init_device_mesh("cuda", (ranks,)),
            mp_policy=fsdp.MixedPrecisionPolicy(torch.bfloat16),
            reshard_after_forward=unit is not model and settings["parallel.sharding"] == "zero3",
        )


def language_model(path: Path, settings: Settings) -> Job:
    config = json.loads(path.read_text())
    is_lean = settings.get("framework") == "pytorch"
    model = (lean_decoder.Decoder if is_lean else transformers_model)(config, settings)
    shape = int(settings["batch"]), int(settings["sequence"])
    tokens = torch.randint(config["vocab_size"], shape)

    def loss() -> Any:
        return model(tokens) if is_lean else model(input_ids=tokens, labels=tokens).loss

    if settings.get("kernels.attention") == "flash2":
        torch.backends.cuda.enable_cudnn_sdp(False)
    if "fused_loss" not in settings.get("advice", ""):
        return model, loss
    head_loss = take_advice("fused_loss")["head_loss"]
    labels = functional.pad(tokens[:, 1:], (0, 1), value=-100)
    return model, lambda: head_loss(model.lm_head, model.base_model(tokens)[0], labels)


def classifier(name: str, batch: int, layout: torch.memory_format, has_sdpa: bool = True) -> Job:
    import timm

    timm.layers.set_fused_attn(has_sdpa)
    model = timm.create_model(name).to(memory_format=layout)
    images = torch.randn(batch, 3, 224, 224).contiguous(memory_format=layout)
    labels = torch.randint(1000, (batch,))
    return model, lambda: functional.cross_entropy(model(images), labels)


def roberta(vocabulary: int = 50_265) -> Job:
    from transformers import RobertaConfig, RobertaForMaskedLM

    model = RobertaForMaskedLM(RobertaConfig(vocab_size=vocabulary, max_position_embeddings=514))
    tokens = torch.randint(3, 50_000, (32, 512))
    return model, lambda: model(tokens, labels=tokens).loss


def whisper(vocabulary: int = 51_865) -> Job:
    from transformers import WhisperConfig, WhisperForConditionalGeneration

    model = WhisperForConditionalGeneration(WhisperConfig(vocab_size=vocabulary, use_cache=False))
    sound, text = torch.randn(64, 80, 3000), torch.randint(50_000, (64, 128))
    return model, lambda: model(sound, labels=text).loss


def gru() -> Job:
    model = nn.GRU(512, 1024, num_layers=3, batch_first=True)
    series = torch.randn(256, 100, 512)
    return model, lambda: model(series)[0].square().mean()


def t5() -> Job:
    from transformers import T5Config, T5ForConditionalGeneration

    model = T5ForConditionalGeneration(T5Config(decoder_start_token_id=0, use_cache=False))
    source, target = torch.randint(1, 32_000, (32, 512)), torch.randint(1, 32_000, (32, 256))
    return model, lambda: model(source, labels=target).loss


def encoder(width: int, batch: int, is_efficient: bool = False) -> Job:
    torch.backends.cuda.enable_cudnn_sdp(False)
    torch.backends.cuda.enable_flash_sdp(not is_efficient)
    layer = nn.TransformerEncoderLayer(width, width // 64, 4 * width, batch_first=True)
    model = nn.TransformerEncoder(layer, num_layers=6)
    tokens = torch.randn(batch, 2 * width, width)
    return model, lambda: model(tokens).square().mean()


def compiled(job: Job) -> Job:
    return job[0], torch.compile(job[1])


JOBS: dict[str, Callable[[], Job]] = {
    "efficientnet": lambda: classifier("efficientnet_b0", 256, torch.channels_last),
    "swin": lambda: classifier("swin_tiny_patch4_window7_224", 128, torch.contiguous_format),
    "vgg": lambda: classifier("vgg16", 128, torch.channels_last),
    "densenet": lambda: classifier("densenet121", 128, torch.channels_last),
    "efficientnet-first": lambda: classifier("efficientnet_b0", 256, torch.contiguous_format),
    "vgg-first": lambda: classifier("vgg16", 128, torch.contiguous_format),
    "densenet-first": lambda: classifier("densenet121", 128, torch.contiguous_format),
    "vit": lambda: classifier("vit_base_patch16_224", 96, torch.contiguous_format),
    "vit-materialised": lambda: classifier(
        "vit_base_patch16_224", 96, torch.contiguous_format, has_sdpa=False
    ),
    "resnet": lambda: classifier("resnet50", 192, torch.channels_last),
    "convnext": lambda: classifier("convnext_tiny", 96, torch.channels_last),
    "t5": t5,
    "roberta": roberta,
    "roberta-padded": lambda: roberta(50_304),
    "whisper": whisper,
    "whisper-padded": lambda: whisper(51_968),
    "gru": gru,
    "encoder-flash2": lambda: encoder(1024, 8),
    "encoder-efficient": lambda: encoder(1024, 8, is_efficient=True),
    "encoder-tiny-compiled": lambda: compiled(encoder(64, 4)),
}


def main() -> None:
    job, *typed = sys.argv[1:]
    settings = dict(each.split("=") for each in typed)
    torch.set_default_device("cuda")  # until `train`
    train(*(JOBS[job]() if job in JOBS else language_model(Path(job), settings)), settings)


if __name__ == "__main__":
    main()
