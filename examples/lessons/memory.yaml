format: 1
title: Waiting for memory
order: 5

scenarios:
  relus: {label: Four ReLUs, workload: workloads/relus.yaml}
  doubled: {label: With twice the SMs, workload: workloads/relus.yaml, set: gpu.sms=264}
  faster: {workload: workloads/relus.yaml, set: gpu.hbm_bandwidth=6TB/s}
  pieces:
    label: In small pieces
    workload: workloads/relus.yaml
    set: [experiment.count=64, experiment.size=4194304]
  real_large: {label: Large tensors, capture: captures/relus-hbm.json.gz}
  real_pieces: {label: Small pieces, capture: captures/relus-l2.json.gz}

steps:
  - title: Twice the GPU
    text: >-
      A GPU is {relus.gpu.sms} small processors, called SMs. Each does its own arithmetic,
      on what it holds in its registers and its shared memory. A ReLU sets each negative number to zero. These keep the GPU busy for
      {100 * relus.kernel_time / relus.step}% of the time.
    code: |
      for _ in range(4):
          x = torch.relu(x)
    show: relus
    question:
      ask: You get {doubled.gpu.sms} SMs. How much faster is it?
      answers:
        - {text: No faster, if: doubled.step ~ relus.step}
        - {text: About half as fast again, if: 1.2 < relus.step / doubled.step < 1.8}
        - {text: Twice as fast, if: relus.step ~ 2 * doubled.step}
      outcome: doubled
      reason: >-
        Busy only means that a kernel is running. These SMs spend their time waiting for
        {relus.hbm_traffic} to pass to and from HBM, the card's main memory.
    claims:
      - relus.limited_by.hbm ~ relus.kernel_time
      - doubled.gpu.sms = 2 * relus.gpu.sms

  - title: The real limit
    text: |-
      The dot shows how fast a ReLU moves its bytes. Each line is the most that one kind of memory can give.
      The dot lies on HBM's line. Move both sliders: only one of them lifts it.
    show: relus
    view: roofline
    controls:
      - {label: SMs, set: gpu.sms, from: 66, to: 528, start: 132}
      - {label: HBM bandwidth, set: gpu.hbm_bandwidth, from: 1 TB/s, to: 6 TB/s, start: 3 TB/s}
    readouts:
      - {label: Through HBM, value: "{live.hbm_traffic / live.kernel_time}"}
    claims:
      - relus.hbm_traffic / relus.kernel_time ~ relus.gpu.hbm_bandwidth
      - faster.step < 0.65 * relus.step
      - relus.gpu.hbm_bandwidth = 3 TB/s

  - title: The same work, in pieces
    text: >-
      Make the tensor {pieces.kernels / relus.kernels} times smaller, and the loop as many times
      longer. That is just as many elements, in {pieces.kernels} kernels instead of {relus.kernels}.
    show: relus
    question:
      ask: What happens to the time?
      answers:
        - {text: "It rises: there are more kernels", if: pieces.step > 1.05 * relus.step}
        - {text: "It stays: the work is the same", if: pieces.step ~ relus.step}
        - {text: It falls, if: pieces.step < 0.9 * relus.step}
      outcome: pieces
      reason: >-
        It is {relus.step / pieces.step} times as fast. Between the SMs and HBM lies a cache, called
        L2. A small result is still there when the next kernel wants it. A large one has been pushed
        out.
    claims:
      - pieces.l2_traffic ~ relus.l2_traffic
      - pieces.hbm_traffic < 0.6 * relus.hbm_traffic

  - title: Nearer is faster, and smaller
    text: |-
      HBM holds {relus.gpu.memory}, at {relus.gpu.hbm_bandwidth}.
      L2 holds {relus.gpu.l2_size}, at {relus.gpu.l2_bandwidth}.
      Shared memory holds {relus.gpu.shared_per_sm} in each SM, at {relus.gpu.shared_bandwidth} for all of them together.
      A level helps only while the data fits in it. These kernels beat HBM's line. Grow the tensor, and watch them fall back to it.
    show: pieces
    view: roofline
    traffic: L2
    controls:
      - {label: Elements, set: experiment.size, from: 2097152, to: 67108864, start: 4194304}
    readouts:
      - {label: Bytes moved, value: "{live.l2_traffic / live.kernel_time}"}
    claims:
      - relus.gpu.hbm_bandwidth < relus.gpu.l2_bandwidth < relus.gpu.shared_bandwidth
      - relus.gpu.memory > relus.gpu.l2_size > relus.gpu.sms * relus.gpu.shared_per_sm
      - pieces.l2_traffic / pieces.kernel_time > 1.4 * relus.gpu.hbm_bandwidth
      - relus.l2_traffic / relus.kernel_time ~ relus.gpu.hbm_bandwidth

  - title: On a real card
    text: |-
      The large tensors took {real_large.measured.step}, and the same work in small pieces took {real_pieces.measured.step}.
      That is a smaller gain than the forecast's, since the real small kernels ran for longer.
      In both, the kernels' times add up to nearly the whole step. Being busy did not tell the slow one from the fast.
    show: [real_large, real_pieces]
    claims:
      - real_pieces.measured.step < 0.9 * real_large.measured.step
      - real_pieces.measured.kernel_time > 1.1 * real_pieces.kernel_time
      - real_large.measured.kernel_time ~ real_large.measured.step
      - real_pieces.measured.kernel_time ~ real_pieces.measured.step
