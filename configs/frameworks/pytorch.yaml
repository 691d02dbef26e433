# How a change to a PyTorch job moves its times. docs/trace-model.md says how these are used, and
# "stepcast fit" fits them again.
format: 1
pytorch: "2.11"
source: fitted to H100 and H200 jobs that were changed and run again, and rounded

# The profiler's overhead
overhead_per_launch: 2.6          # launch calls that the profiler adds for each launch
overhead_per_looped_launch: 1.35  # or for one of many that a library makes in a loop
overhead_per_operator: 0.67       # and for each operator
overhead_per_shape: 0.2           # and for each tensor whose shape it records
overhead_per_python_call: 0.35    # and for each Python call in a stack
reference_launch: 6 us            # a launch call on the hosts that those were fitted on
largest_overhead: 2.7             # a profiled step over an unprofiled one, at most

# torch.compile
triton_startup: 2 us              # what a Triton kernel takes beyond a plain kernel's startup
compiled_dispatch_share: 0.9      # of its CPU time, what a launch that remains keeps
compiled_dispatch_limit: 7        # the most that is on average, in launch calls
compiled_other_bytes: 8           # the most that later operators read, for each element
compiled_batch_norm_reads: 1.7    # passes over the input, of which L2 serves a part
compiled_reduction_slowdown: 1.2  # a kernel that sums over the batch, over its modelled time
plain_instructions: 2             # for each element of an operator such as add
exponential_instructions: 20      # of one such as silu
normalisation_instructions: 27    # of one such as layer norm
erf_instructions: 55              # of one such as gelu
random_instructions: 110          # of dropout

# Multi-tensor operators
foreach_dispatch_share: 0.17      # of a loop's CPU time, what its _foreach_ call keeps
foreach_slowdown: 1.5             # a multi-tensor kernel's time over that of its traffic

# Autocast
cast_slowdown: 1.2                # a narrowing cast's time over that of its traffic
widening_cast_slowdown: 1.8       # the same for a widening one, which is not vectorised
cast_dispatch: 4                  # a cast's CPU time, in launch calls
scaler_dispatch: 30               # GradScaler's CPU time in a step, in launch calls
narrow_excess_share: 0.9          # of its time beyond the model, what a kernel keeps in 16 bits

# Channels last
batch_norm_slowdown: 1.7          # over its traffic's time, in traces/h100.resnet50.base.json.gz
depthwise_speed_up: 5             # cuDNN's depthwise kernels over PyTorch's own, in EfficientNet

# Other kernels for the same work, from the jobs in configs/validation/changes/steps.csv
masked_attention_slowdown: 1.35   # attention's time with a mask that is a tensor, over that with none
attention_dropout_slowdown: 1.45  # and with dropout
update_instructions: 110          # for each weight of a fused Adam's update
recurrent_speed_up: 2.3           # cuDNN's recurrent layers in 16 bits, over those in fp32
fp8_cast_slowdown: 1.1            # a compiled cast to fp8, over its traffic's time
transpose_slowdown: 15            # an eager transposing copy of bytes, over its traffic's time
checkpointed_dispatch: 1.6        # an operator's CPU time under checkpointing, over its usual

# Another batch
excess_growth: 0.93               # time beyond the model grows as the batch to this power
reduction_excess_growth: 0.6      # the same for a reduction

# DataLoader workers
worker_fetch: 300 us              # taking a finished batch, and asking for another
worker_slowdown: 1.15             # of dispatch, since the loader's threads need Python's lock too

# CUDA graphs
graph_memset_gap: 500 ns          # before a memset among a graph's nodes
