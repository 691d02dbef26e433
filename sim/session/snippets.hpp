#pragma once

// The PyTorch code of each remedy. It uses the names of a usual loop: `loader`, `model`,
// `optimizer`, `scheduler`, `loss_of(output, y)`, and `train_step(x, y)`, which is one whole step
// that returns its loss. Code for inference hands each output to `use`.
//
// None may change training beyond what its remedy says. benchmarks/snippets.py runs each one
// against the unchanged loop.

#include <string_view>

namespace stepcast::snippets {

// Without the line breaks that let a raw string start and end on lines of its own.
consteval std::string_view python(std::string_view text) { return text.substr(1, text.size() - 2); }

constexpr auto pinned = python(R"py(
loader.pin_memory = True  # its other arguments stay as they are
for x, y in loader:
    train_step(x.cuda(non_blocking=True), y.cuda(non_blocking=True))
)py");

constexpr auto pinned_inference = python(R"py(
loader.pin_memory = True  # its other arguments stay as they are
for x in loader:
    use(model(x.cuda(non_blocking=True)))
)py");

constexpr auto no_sync = python(R"py(
total = torch.zeros((), dtype=torch.float32, device="cuda")  # a 16-bit sum drifts
for step, (x, y) in enumerate(loader, 1):
    loss = train_step(x.cuda(), y.cuda())
    total += loss.detach()  # in place of .item(), .cpu() or a branch on a tensor
    if step % 100 == 0:
        print(total.item() / 100)
        total.zero_()
)py");

constexpr auto no_sync_inference = python(R"py(
from itertools import islice
batches = iter(loader)
while outputs := [model(x.cuda()) for x in islice(batches, 100)]:
    use(torch.cat(outputs).cpu())  # in place of .item() or .cpu() for each batch
)py");

constexpr auto workers = python(R"py(
# Each worker would yield all of an IterableDataset, unless it is sharded first.
assert not isinstance(loader.dataset, torch.utils.data.IterableDataset)
loader.num_workers = max(loader.num_workers, 8)  # its other arguments stay as they are
loader.prefetch_factor = loader.prefetch_factor or 2
)py");

constexpr auto multi_tensor = python(R"py(
for group in optimizer.param_groups:  # a new optimizer would lose its scheduler
    group["foreach"] = not group.get("fused")
norms = torch._foreach_norm(grads)  # in place of a Python loop over tensors
)py");

constexpr auto multi_tensor_inference = python(R"py(
norms = torch._foreach_norm(tensors)  # in place of a Python loop over tensors
)py");

constexpr auto copy_stream = python(R"py(
main, side, batches = torch.cuda.current_stream(), torch.cuda.Stream(), iter(loader)
def fetch():
    batch = next(batches, [])
    with torch.cuda.stream(side):
        return [tensor.cuda(non_blocking=True) for tensor in batch]
batch = fetch()
while batch:
    main.wait_stream(side)
    for tensor in batch:
        tensor.record_stream(main)  # or the next copy may reuse its memory too soon
    loss = train_step(*batch)
    batch = fetch()  # before anything reads the loss
)py");

constexpr auto copy_stream_inference = python(R"py(
main, side, batches = torch.cuda.current_stream(), torch.cuda.Stream(), iter(loader)
def fetch():
    x = next(batches, None)
    with torch.cuda.stream(side):
        return None if x is None else x.cuda(non_blocking=True)
x = fetch()
while x is not None:
    main.wait_stream(side)
    x.record_stream(main)  # or the next copy may reuse its memory too soon
    output = model(x)
    x = fetch()  # before anything reads the output
    use(output)
)py");

constexpr auto tf32 = python(R"py(
torch.backends.cuda.matmul.allow_tf32 = True
torch.backends.cudnn.allow_tf32 = True
)py");

constexpr auto pad = python(R"py(
# In Transformers. In a model of your own, give the layer the new width.
if hasattr(model, "resize_token_embeddings"):
    model.resize_token_embeddings(pad_to_multiple_of=128)  # right after loading it
)py");

constexpr auto channels_last = python(R"py(
model.to(memory_format=torch.channels_last)  # the first convolution then converts its input
)py");

constexpr auto fused_optimizer = python(R"py(
for group in optimizer.param_groups:  # or make it with fused=True
    group.update(fused=True, foreach=False)
optimizer.load_state_dict(optimizer.state_dict())  # moves step counts to the GPU
)py");

constexpr auto fused_attention = python(R"py(
if hasattr(model, "set_attn_implementation"):  # in Transformers
    model.set_attn_implementation("sdpa")
# In a layer of your own, softmax(q @ k.mT * scale + causal_mask) @ v becomes:
#   torch.nn.functional.scaled_dot_product_attention(q, k, v, is_causal=True)
)py");

// Each chunk's gradients are taken at once, so that its logits need not be kept.
constexpr auto fused_loss = python(R"py(
from torch.nn.functional import cross_entropy, linear
summed = torch.compile(torch.func.grad_and_value(
    lambda logits, y: cross_entropy(logits.float(), y, reduction="sum")))
class HeadLoss(torch.autograd.Function):
    @staticmethod
    def forward(ctx, hidden, y, weight, *bias):
        total, of_rows, sums = 0, [], [torch.zeros_like(t) for t in (weight, *bias)]
        for rows, labels in zip(hidden.split(2048), y.split(2048)):
            gradient, loss = summed(linear(rows, weight, *bias), labels)
            total += loss
            of_rows.append(gradient @ weight)
            sums[0].addmm_(gradient.T, rows)
            if bias:
                sums[1] += gradient.sum(0)
        ctx.save_for_backward(torch.cat(of_rows), *sums)
        return total
    @staticmethod
    def backward(ctx, scale):
        of_hidden, *sums = (each * scale for each in ctx.saved_tensors)
        return of_hidden, None, *sums
def head_loss(head, hidden, y):  # in place of cross_entropy(head(hidden), y)
    dtype = torch.get_autocast_dtype("cuda") if torch.is_autocast_enabled() else hidden.dtype
    hidden, *weights = (t.to(dtype) for t in (hidden.flatten(0, -2), *head.parameters()))
    return HeadLoss.apply(hidden, y.flatten(), *weights) / (y != -100).sum()
)py");

constexpr auto recompute = python(R"py(
if hasattr(model, "gradient_checkpointing_enable"):  # in Transformers
    model.gradient_checkpointing_enable({"use_reentrant": False})
elif hasattr(model, "set_grad_checkpointing"):  # in timm
    model.set_grad_checkpointing(True)
# In a model of your own, x = layer(x) becomes:
#   x = torch.utils.checkpoint.checkpoint(layer, x, use_reentrant=False)
)py");

constexpr auto no_recompute = python(R"py(
if hasattr(model, "gradient_checkpointing_disable"):  # in Transformers
    model.gradient_checkpointing_disable()
elif hasattr(model, "set_grad_checkpointing"):  # in timm
    model.set_grad_checkpointing(False)
# In a model of your own, checkpoint(layer, x) becomes layer(x).
)py");

constexpr auto fp8 = python(R"py(
from torchao.float8 import convert_to_float8_training  # with bf16 weights, or under autocast
*layers, head = (each for each in model.modules() if isinstance(each, torch.nn.Linear))
suited = {each for each in layers if each.in_features % 16 == each.out_features % 16 == 0}
convert_to_float8_training(model, module_filter_fn=lambda layer, name: layer in suited)
)py");

constexpr auto fuse = python(R"py(
original = model  # save and load this one: the wrapper adds "_orig_mod." to each key
model = torch.compile(model)
)py");

constexpr auto bf16 = python(R"py(
def train_step(x, y):
    optimizer.zero_grad()
    with torch.autocast("cuda", dtype=torch.bfloat16):  # the forward pass alone
        loss = loss_of(model(x), y)
    loss.backward()
    optimizer.step()
    scheduler.step()
    return loss
)py");

constexpr auto bf16_inference = python(R"py(
for x in loader:
    with torch.autocast("cuda", dtype=torch.bfloat16):
        output = model(x.cuda())
    use(output.float())
)py");

constexpr auto fp16 = python(R"py(
scaler = torch.amp.GradScaler()  # or small gradients underflow; checkpoint it too
def train_step(x, y):
    optimizer.zero_grad()
    with torch.autocast("cuda", dtype=torch.float16):
        loss = loss_of(model(x), y)
    scaler.scale(loss).backward()
    scaler.unscale_(optimizer)  # clip or read the gradients only after this
    scaler.step(optimizer)  # skips the update if they overflowed
    scaler.update()
    scheduler.step()
    return loss
)py");

constexpr auto fp16_inference = python(R"py(
for x in loader:
    with torch.autocast("cuda", dtype=torch.float16):
        output = model(x.cuda())
    use(output.float())
)py");

// A graph keeps the value of any Python number that it was captured with. So the learning rates
// are tensors during the capture, and are refilled from the numbers that the scheduler sets.
constexpr auto graph = python(R"py(
def update(x, y):  # your step, without its scheduler
    optimizer.zero_grad()
    loss = loss_of(model(x), y)
    loss.backward()
    optimizer.step()
    return loss.detach()
def settings():  # what the graph fixes: all but the learning rates
    return [model.training] + [
        {**group, "lr": None, "params": [p.requires_grad for p in group["params"]]}
        for group in optimizer.param_groups]
for group in optimizer.param_groups:
    if type(optimizer) is torch.optim.SGD:
        group.update(fused=True, foreach=False)  # so that its rate may be a tensor
    else:
        assert "capturable" in group, "this optimizer cannot be captured"
        group["capturable"] = True
optimizer.load_state_dict(optimizer.state_dict())  # moves step counts to the GPU
torch.cuda.synchronize()
torch.cuda.set_stream(stream := torch.cuda.Stream())  # the default cannot capture
graph, graph_shapes, groups = None, None, optimizer.param_groups
for step, batch in enumerate(loader):
    shapes = [(tensor.shape, tensor.dtype) for tensor in batch]
    if graph is None and step == 3:  # the steps so far were the warm-up
        graph, graph_shapes, fixed = torch.cuda.CUDAGraph(), shapes, settings()
        inputs = [torch.empty_like(tensor, device="cuda") for tensor in batch]
        rates = [torch.zeros((), device="cuda") for _ in groups]
        optimizer.param_groups = [{**g, "lr": lr} for g, lr in zip(groups, rates)]
        with torch.cuda.graph(graph, stream=stream, capture_error_mode="thread_local"):
            graph_loss = update(*inputs)  # recorded, and not run
        optimizer.param_groups = groups
    if shapes == graph_shapes:
        assert settings() == fixed, "a setting changed that the graph cannot follow"
        for static, tensor in zip(inputs, batch):
            static.copy_(tensor, non_blocking=True)
        for rate, group in zip(rates, optimizer.param_groups):
            rate.fill_(group["lr"])
        graph.replay()
        loss = graph_loss.clone()
    else:  # the warm-up, or a batch of another shape
        loss = update(*(tensor.cuda() for tensor in batch))
    scheduler.step()
)py");

constexpr auto graph_inference = python(R"py(
torch.cuda.synchronize()
torch.cuda.set_stream(stream := torch.cuda.Stream())  # the default cannot capture
graph = None
for step, x in enumerate(loader):
    if graph is None and step == 3:  # the batches so far were the warm-up
        graph, static = torch.cuda.CUDAGraph(), torch.empty_like(x, device="cuda")
        with torch.cuda.graph(graph, stream=stream, capture_error_mode="thread_local"):
            output = model(static)  # recorded, and not run
    if graph is not None and (x.shape, x.dtype) == (static.shape, static.dtype):
        static.copy_(x, non_blocking=True)
        graph.replay()
        use(output.clone())  # the next replay overwrites it
    else:  # the warm-up, or a batch of another shape
        use(model(x.cuda()))
)py");

}  // namespace stepcast::snippets
