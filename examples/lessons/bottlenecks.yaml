format: 1
title: Three bottlenecks
order: 6

scenarios:
  product: {label: A GEMM in fp32, workload: ../experiments/product.yaml}
  product_bf16: {label: On Tensor Cores, workload: ../experiments/product.yaml, set: precision=bf16}
  small: {label: A small model, workload: workloads/small-model.yaml}
  small_bf16: {label: On Tensor Cores, workload: workloads/small-model.yaml, set: precision=bf16}
  small_graph: {workload: workloads/small-model.yaml, set: kernels.graph=true}
  small_fused: {workload: workloads/small-model.yaml, set: kernels.fuse=true}
  chain: {workload: ../experiments/norm-relu-add.yaml}
  chain_graph: {workload: ../experiments/norm-relu-add.yaml, set: kernels.graph=true}
  chain_fused: {workload: ../experiments/norm-relu-add.yaml, set: kernels.fuse=true}
  real_product: {label: In fp32, capture: captures/product-fp32.json.gz}
  real_product_bf16: {label: On Tensor Cores, capture: captures/product-bf16.json.gz}
  real_small: {label: In fp32, capture: captures/small-model.json.gz}
  real_small_bf16: {label: On Tensor Cores, capture: captures/small-model-bf16.json.gz}
  real_small_graph: {label: As a graph, capture: captures/small-model-graph.json.gz}

steps:
  - title: "First: arithmetic"
    text: |-
      A step can wait for three things: arithmetic, memory or launches. Each has its own cure.
      This plot is a roofline. Further right, a kernel does more arithmetic for each byte. A large GEMM sits just under the flat roof: the SMs' limit.
      Tensor Cores are units built only for GEMMs, in number formats that are shorter than the usual fp32. They lift that roof from {product.gpu.fp32_rate} to {product.gpu.bf16_rate}. Try them.
    code: |
      a, b = a.bfloat16(), b.bfloat16()  # once
      c = a @ b
    show: product
    view: roofline
    controls:
      - label: Number format
        options:
          - {label: fp32}
          - {label: tf32, set: precision=tf32}
          - {label: bf16, set: precision=bf16}
    readouts:
      - {label: Arithmetic, value: "{live.flops / live.kernel_time}"}
    claims:
      - product.limited_by.compute = product.kernel_time
      - product.flops / product.kernel_time > 0.8 * product.gpu.fp32_rate
      - product_bf16.step < 0.2 * product.step

  - title: The same cure again
    text: >-
      Tensor Cores made that GEMM {product.step / product_bf16.step} times as fast. Here is a
      small model in training, with GEMMs in every layer.
    code: |
      with torch.autocast("cuda", torch.bfloat16):
          loss = loss_fn(model(x), y)
    show: small
    question:
      ask: What do Tensor Cores do for its step?
      answers:
        - {text: Nothing, if: small_bf16.step ~ small.step}
        - {text: Take off about a third, if: 0.5 < small_bf16.step / small.step < 0.8}
        - {text: Make it several times as fast, if: small.step > 2 * small_bf16.step}
      outcome: small_bf16
      reason: >-
        A kernel here runs for {small.kernel_time / small.kernels} on average, and the CPU needs
        {small.host.launch_cost} to launch it. The queue never gets to fill. Faster kernels only
        widen the gaps.
    claims:
      - small.kernel_time / small.kernels < small.host.launch_cost
      - small_bf16.idle > small.idle
      - small.queue < 4

  - title: "Second: launches"
    text: |-
      So launch less. Fusion merges kernels, which leaves fewer to launch.
      A CUDA graph goes further. It records the step's launches once, and one call replays them all. Shapes and addresses must then stay the same.
    code: |
      with torch.cuda.graph(graph):
          train_step(xs, ys, lr)  # recorded
      for x, y in loader:  # all of one shape
          xs.copy_(x); ys.copy_(y)
          lr.fill_(schedule())    # a tensor
          graph.replay()          # one launch
    show: small
    controls:
      - {label: CPU time for a launch, set: host.launch_cost, from: 1 us, to: 10 us, start: 5 us}
      - label: The cure
        options:
          - {label: None}
          - {label: Fusion, set: kernels.fuse=true}
          - {label: A graph, set: kernels.graph=true}
    readouts:
      - {label: Launches, value: "{live.launches}"}
      - {label: Kernels, value: "{live.kernels}"}
    claims:
      - small_graph.step < small_fused.step < 0.8 * small.step
      - small_fused.launches < small.launches
      - small_graph.launches = 1
      - small.host.launch_cost = 5 us

  - title: "Third: memory"
    text: |-
      These three kernels are long, and leave no gaps. They do little arithmetic, and wait for HBM.
      Try both cures. A graph has no gaps to close. Fusion helps, since it moves fewer bytes. The next lesson shows how.
      Find the bottleneck first. The cure for another one buys nothing.
    code: |
      y = x + torch.relu(layer_norm(x))
    show: chain
    controls:
      - label: The cure
        options:
          - {label: None}
          - {label: A graph, set: kernels.graph=true}
          - {label: Fusion, set: kernels.fuse=true}
    readouts:
      - {label: HBM traffic, value: "{live.hbm_traffic}"}
    claims:
      - chain.limited_by.hbm ~ chain.kernel_time
      - chain_graph.step ~ chain.step
      - chain_fused.step < 0.5 * chain.step

  - title: A real GEMM
    text: |-
      Tensor Cores made it {real_product.measured.step / real_product_bf16.measured.step} times as fast.
      The roof rose further than that. But the kernel is now so short that the trip to the GPU and back is a good part of the step.
    show: [real_product, real_product_bf16]
    claims:
      - 5 < real_product.measured.step / real_product_bf16.measured.step < real_product.gpu.bf16_rate / real_product.gpu.fp32_rate
      - real_product_bf16.measured.idle > 0.2 * real_product_bf16.measured.step

  - title: A real small model
    text: |-
      In fp32 a step took {real_small.measured.step}, and on Tensor Cores {real_small_bf16.measured.step}. Either way it was CPU-bound, and the kernels filled under half the step.
      As a graph, the very same kernels took {real_small_graph.measured.step}. The forecast is too hopeful: these tiny fp32 kernels really run for longer.
    show: [real_small, real_small_bf16, real_small_graph]
    claims:
      - real_small_bf16.measured.step > 0.8 * real_small.measured.step
      - real_small_graph.measured.step < 0.6 * real_small.measured.step
      - real_small.measured.kernel_time < 0.5 * real_small.measured.step
      - real_small_bf16.measured.kernel_time < 0.5 * real_small_bf16.measured.step
      - real_small_graph.measured.kernel_time > 1.15 * real_small_graph.kernel_time
      - real_small_graph.kernels = real_small.kernels
