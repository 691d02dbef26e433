format: 1
title: Latency and throughput
order: 1

scenarios:
  add_cpu: {label: One sum on the CPU, workload: ../experiments/one-add.yaml, set: experiment.device=cpu}
  add_gpu: {label: On the GPU, workload: ../experiments/one-add.yaml}
  product_cpu: {label: On CPU, workload: ../experiments/product.yaml, set: experiment.device=cpu}
  product_gpu: {label: On GPU, workload: ../experiments/product.yaml}
  small_cpu: {workload: ../experiments/product.yaml, set: [experiment.size=16, experiment.device=cpu]}
  small_gpu: {workload: ../experiments/product.yaml, set: experiment.size=16}
  real_add_cpu: {label: One sum on the CPU, capture: captures/add-cpu.json.gz}
  real_add_gpu: {label: One sum on the GPU, capture: captures/add-gpu.json.gz}
  real_product_cpu: {label: GEMM on the CPU, capture: captures/product-cpu.json.gz}
  real_product_gpu: {label: GEMM on the GPU, capture: captures/product-fp32.json.gz}

steps:
  - title: Add two numbers
    text: >-
      A FLOP is one addition or multiplication. This GPU can do {add_gpu.gpu.fp32_rate}, which is
      {add_gpu.gpu.fp32_rate / add_cpu.host.core_rate} times as many as one CPU core.
      Give each the smallest job there is.
    code: |
      c = a + b;               // the CPU, in C
      add<<<1, 1>>>(a, b, c);  // the GPU
      cudaDeviceSynchronize();
    show: add_cpu
    question:
      ask: The CPU needs {add_cpu.step}. And the GPU?
      answers:
        - {text: Less than the CPU, if: add_gpu.step < 0.5 * add_cpu.step}
        - {text: About the same, if: 0.5 * add_cpu.step < add_gpu.step < 2 * add_cpu.step}
        - {text: Over a hundred times as long, if: add_gpu.step > 100 * add_cpu.step}
      outcome: add_gpu
      reason: >-
        It takes {add_gpu.step / add_cpu.step} times as long. The sum is nothing. What costs is
        asking for it, and hearing that it is done.

  - title: The round trip
    text: |-
      Press Play. The CPU spends {add_gpu.host.launch_cost} on a launch: a request to run a kernel, which is a function on the GPU.
      The request travels. The kernel runs for {add_gpu.kernel_time}. Then the news travels back.
      This delay is latency. You pay it however small the job is.
      PyTorch adds some microseconds of its own to each operation, on either device.
    show: add_gpu
    playhead: 28%
    claims:
      - add_gpu.kernel_time < 0.2 * add_gpu.step

  - title: Now a large job
    text: A product of matrices is called a GEMM. This one takes {product_gpu.flops}. The CPU may use all its cores.
    code: |
      a = torch.randn(2048, 2048, device=device)
      c = a @ a
    show: product_cpu
    question:
      ask: The CPU needs {product_cpu.step}. And the GPU?
      answers:
        - {text: Under a hundredth of that, if: product_gpu.step < 0.01 * product_cpu.step}
        - {text: A few times less, if: 0.1 * product_cpu.step < product_gpu.step < product_cpu.step}
        - {text: "Longer: it still has the trip", if: product_gpu.step > product_cpu.step}
      outcome: product_gpu
      reason: >-
        It is {product_cpu.step / product_gpu.step} times as fast. The trip is still
        {product_gpu.idle}, but now it buys billions of operations. That is throughput.
    claims:
      - product_gpu.idle ~ add_gpu.idle
      - product_gpu.flops > 2 GFLOP

  - title: Find the crossing
    text: |-
      The picture has both. As the matrices shrink, the CPU's time keeps falling. The GPU's stops at the price of the trip.
      At which size does the CPU win?
      A GPU pays off when each request carries a lot of work.
    show: product_gpu
    alongside: product_cpu
    controls:
      - {label: Rows and columns, set: experiment.size, from: 8, to: 2048, start: 64}
    readouts:
      - {label: The trip alone, value: "{add_gpu.idle}"}
    claims:
      - small_cpu.step < small_gpu.step
      - small_gpu.step > add_gpu.idle

  - title: A real sum
    text: |-
      On a real card, one sum took {real_add_gpu.measured.step / real_add_cpu.measured.step} times as long as on the CPU. The kernel itself ran for {real_add_gpu.measured.kernel_time}.
      The CPU's time is above its forecast. A job so short is hard to time without timing the stopwatch too.
    show: [real_add_gpu, real_add_cpu]
    claims:
      - real_add_gpu.measured.step > 100 * real_add_cpu.measured.step
      - real_add_cpu.measured.step > 2 * real_add_cpu.step

  - title: A real GEMM
    text: |-
      The same card did the GEMM {real_product_cpu.measured.step / real_product_gpu.measured.step} times as fast as the CPU.
      That ratio says as much about the CPU as about the GPU. This one was a share of a server, and a faster one would narrow the gap.
    show: [real_product_gpu, real_product_cpu]
    claims:
      - real_product_cpu.measured.step > 100 * real_product_gpu.measured.step
