format: 1
title: Writing a kernel
order: 8

scenarios:
  loop: {label: The loop, workload: workloads/gradients.yaml}
  compiled: {label: Compiled, workload: workloads/gradients.yaml, set: kernels.fuse=true}
  one: {label: One kernel, workload: workloads/gradients.yaml, set: kernels.multi_tensor=true}
  together: {workload: ../experiments/strided-read.yaml}
  strided: {workload: ../experiments/strided-read.yaml, set: experiment.stride=16}
  even: {workload: workloads/large-gradients.yaml, set: experiment.skew=0}
  uneven: {label: Unequal tensors, workload: workloads/large-gradients.yaml}
  giant: {workload: workloads/large-gradients.yaml, set: experiment.skew=0.7}
  chunked: {workload: workloads/large-gradients.yaml, set: [experiment.skew=0.7, kernels.sums=tuned]}
  real_loop: {label: The loop, capture: captures/sums-loop.json.gz}
  real_one: {label: One kernel, capture: captures/sums-one-kernel.json.gz}
  real_giant: {label: A block a tensor, capture: ../captures/sums-skewed.json.gz}
  real_chunked: {label: Equal chunks, capture: captures/sums-skewed-tuned.json.gz}

steps:
  - title: Thousands of small sums
    text: >-
      You log the sum of each of {loop.kernels} gradients. Each takes {loop.host.launch_cost} to
      launch, and {loop.kernel_time / loop.kernels} to run. Zoom in with W to see them.
    code: |
      sums = [g.sum() for g in grads]
    show: loop
    question:
      ask: What does a fusing compiler gain here?
      answers:
        - {text: Nothing, if: compiled.step ~ loop.step}
        - {text: About twofold, if: 1.5 < loop.step / compiled.step < 3}
        - {text: A hundredfold, if: loop.step > 50 * compiled.step}
      outcome: compiled
      reason: >-
        It fuses chains, and no sum feeds another. It gets the loop unrolled, and misses that all
        could run at once. A real one may even lose, by swapping a library's tuned kernel for its own.
    claims:
      - loop.kernel_time / loop.kernels < 0.3 * loop.host.launch_cost

  - title: One block for each tensor
    text: |-
      So write one kernel for them all. A kernel runs as many blocks of threads, each block on one SM.
      Give each tensor a block of 1,024 threads. A thread adds up every 1,024th element, starting at its own number.
    code: |
      // sums<<<tensors, 1024>>>(...)
      const float* x = data[blockIdx.x];
      int n = size[blockIdx.x], t = threadIdx.x;
      float sum = 0;
      for (int i = t; i < n; i += 1024)
        sum += x[i];
    show: loop
    controls:
      - {label: Use the one kernel, set: kernels.multi_tensor=true}
    readouts:
      - {label: Launches, value: "{live.launches}"}
      - {label: Times as fast, value: "{loop.step / live.step}"}
    claims:
      - one.launches = 1
      - loop.step > 100 * one.step

  - title: Read side by side
    text: |-
      Why not give each thread a stretch of its own? Because threads run in warps of 32, in step, and memory comes in runs of bytes.
      When a warp reads neighbouring addresses, its reads coalesce into a few fetches. Spread them apart, and most of each fetch is thrown away.
      This kernel copies the same number of floats at any spacing.
    code: |
      out[i] = x[i * spacing];
    show: together
    view: coalescing
    controls:
      - {label: Spacing of the reads, set: experiment.stride, from: 1, to: 16, start: 1}
    readouts:
      - {label: HBM traffic, value: "{live.hbm_traffic}"}
    claims:
      - strided.step > 5 * together.step
      - strided.hbm_traffic > 5 * together.hbm_traffic

  - title: A warp adds up
    text: |-
      Each thread now holds a sum. Threads of one warp can read each other's registers, which is called a shuffle.
      Each adds the sum of the thread 16 places on, then 8, and so on. Press Play.
      After five rounds, the first thread has all 32. No memory was touched.
    code: |
      __device__ float warp_sum(float s) {
        for (int d = 16; d > 0; d /= 2)
          s += __shfl_down_sync(~0u, s, d);
        return s;
      }
    show: one
    view: reduction
    playhead: 0%
    claims:
      - one.kernels = 1

  - title: From 1,024 sums to one
    text: |-
      Each warp adds up its 32 sums, and leaves the result in shared memory.
      A barrier holds every thread until all the warps have done so. One warp then adds up those results, and its first thread stores the total.
      Each row is an SM. Press Play to see the blocks land.
    code: |
      __shared__ float by_warp[32];
      sum = warp_sum(sum);
      if (t % 32 == 0) by_warp[t / 32] = sum;
      __syncthreads();   // the barrier
      if (t >= 32) return;
      sum = warp_sum(by_warp[t]);
      if (t == 0) out[blockIdx.x] = sum;
    show: uneven
    view: blocks
    playhead: 10%
    claims:
      - uneven.kernels = 1

  - title: Load imbalance
    text: |-
      Nobody plans which SM gets which tensor. An SM that finishes a block takes the next, which balances the load.
      Now raise the skew, which moves the same elements into fewer tensors. One giant leaves its SM working alone.
      Libraries avoid that by cutting tensors into equal chunks.
    show: uneven
    view: blocks
    controls:
      - {label: Skew, set: experiment.skew, from: 0.1, to: 1.0, start: 0.3}
      - {label: Cut into equal chunks, set: kernels.sums=tuned}
    claims:
      - uneven.step ~ even.step
      - giant.step > 1.8 * even.step
      - chunked.step < 1.1 * even.step

  - title: On a real card
    text: |-
      The loop took {real_loop.measured.step}. The one kernel took {real_one.measured.step}, with its launch and a sync: {real_loop.measured.step / real_one.measured.step} times as fast.
      This loop was in C++. Python and PyTorch add their own time to every launch.
    show: [real_loop, real_one]
    claims:
      - real_loop.measured.step > 100 * real_one.measured.step

  - title: Real blocks
    text: |-
      Here each block wrote down its SM, its start and its end.
      With a block for each tensor, the giant held the step to {real_giant.measured.step}. In equal chunks, the same sums took {real_chunked.measured.step}.
    show: [real_giant, real_chunked]
    view: blocks
    claims:
      - real_chunked.measured.step < 0.6 * real_giant.measured.step
