format: 1
title: Fusion
order: 7

scenarios:
  apart: {label: Three kernels, workload: ../experiments/norm-relu-add.yaml}
  fused: {label: One kernel, workload: ../experiments/norm-relu-add.yaml, set: kernels.fuse=true}
  clear:
    label: A visible my_op
    workload: workloads/opaque.yaml
    set: [kernels.fuse=true, "layers=[{linear: 4096}, {residual: [layernorm, silu, relu]}, {linear: 16}]"]
  opaque: {label: An opaque my_op, workload: workloads/opaque.yaml, set: kernels.fuse=true}
  synced: {workload: workloads/opaque.yaml, set: [kernels.fuse=true, pipeline.nan_check=blocking]}
  unsynced: {workload: workloads/opaque.yaml, set: [kernels.fuse=true, pipeline.nan_check=thread]}
  tiny: {workload: ../experiments/norm-relu-add.yaml, set: experiment.count=16}
  tiny_fused:
    workload: ../experiments/norm-relu-add.yaml
    set: [experiment.count=16, kernels.fuse=true]
  real_apart: {label: Three kernels, capture: captures/chain.json.gz}
  real_fused: {label: One kernel, capture: captures/chain-fused.json.gz}

steps:
  - title: One line, three kernels
    text: |-
      Each operation is a kernel of its own. It reads its input from HBM, and writes its result back for the next one to read.
      Count the trips: seven, each with a whole tensor. Nobody wanted a or b. They exist only to get from one kernel to the next.
    code: |
      y = x + torch.relu(layer_norm(x))

      # What runs:
      a = layer_norm(x)  # read x, write a
      b = torch.relu(a)  # read a, write b
      y = x + b          # read x, b, write y
    show: apart
    readouts:
      - {label: HBM traffic, value: "{apart.hbm_traffic}"}
    claims:
      - apart.kernels = 3
      - apart.hbm_traffic ~ 7 * 16384 * 4096 * 2 B

  - title: Merge them
    text: >-
      One kernel can do all three to a row while it has that row in registers. It saves two
      launches, of {apart.host.launch_cost} each, and no arithmetic at all.
    show: apart
    question:
      ask: How long does the one kernel take?
      answers:
        - {text: "About {apart.step - 2 * apart.host.launch_cost}", if: fused.step ~ apart.step - 2 * apart.host.launch_cost}
        - {text: About a third as long, if: 0.25 < fused.step / apart.step < 0.4}
        - {text: About a tenth as long, if: fused.step < 0.15 * apart.step}
      outcome: fused
      reason: >-
        The time was never in the arithmetic. The fused kernel reads x once and writes y once: two
        trips, not seven. The time falls with the traffic.
    readouts:
      - {label: HBM traffic, value: "{live.hbm_traffic}"}
    claims:
      - fused.hbm_traffic ~ 2 / 7 * apart.hbm_traffic
      - fused.launches = apart.launches - 2

  - title: Let a compiler do it
    text: |-
      Operations can be chained in endless ways, and no library can hold a kernel for each. torch.compile reads your code, and writes just the ones that it needs.
      You pay once: the first call stops to compile.
      Try smaller tensors. With few bytes to move, the launches are all that is left to save.
    code: |
      @torch.compile
      def block(x):
          return x + torch.relu(layer_norm(x))
    show: apart
    controls:
      - {label: Compile, set: kernels.fuse=true}
      - {label: Rows, set: experiment.count, from: 16, to: 16384, start: 16384}
    readouts:
      - {label: Kernels, value: "{live.kernels}"}
      - {label: HBM traffic, value: "{live.hbm_traffic}"}
    claims:
      - tiny.step - tiny_fused.step < 2.5 * tiny.host.launch_cost

  - title: What breaks a chain
    text: |-
      The compiler cannot see into my_op. So the chain stops before it and starts again after it, and the tensors go back through HBM. A sync, such as .item(), cuts a chain too.
      Nothing tells you: the code is just slower. Strict mode turns a break into an error.
    code: |
      @torch.compile  # strict: fullgraph=True
      def block(x):
          a = my_op(layer_norm(x))  # opaque
          return x + torch.relu(a)
    show: opaque
    against: clear
    controls:
      - {label: Strict mode, set: kernels.fuse=strict, refused: true}
    readouts:
      - {label: Extra kernels, value: "{opaque.kernels - clear.kernels}"}
    claims:
      - opaque.step > 1.3 * clear.step
      - opaque.kernels > clear.kernels + 2
      - synced.kernels > unsynced.kernels

  - title: On a real card
    text: |-
      The three kernels took {real_apart.measured.step}, and the fused one {real_fused.measured.step}: {real_apart.measured.step / real_fused.measured.step} times as fast.
      It moved its bytes at {real_fused.hbm_traffic / real_fused.measured.kernel_time}, which is about all that HBM can give. No cleverness can make this line much faster.
    show: [real_apart, real_fused]
    claims:
      - real_fused.measured.step < 0.4 * real_apart.measured.step
      - real_fused.hbm_traffic / real_fused.measured.kernel_time > 0.85 * real_fused.gpu.hbm_bandwidth
