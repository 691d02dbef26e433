format: 1
title: Precision, alignment and MFU
order: 12

scenarios:
  wide:
    label: In bf16
    workload: workloads/decoder.json
    set: [framework=pytorch, n_embd=2048, kernels.fuse=true]
  full:
    workload: workloads/decoder.json
    set: [framework=pytorch, n_embd=2048, kernels.fuse=true, precision=fp32]
  narrow:
    label: In fp8
    workload: workloads/decoder.json
    set: [framework=pytorch, n_embd=2048, kernels.fuse=true, precision=fp8]
  even: {label: "4,096 wide", workload: ../experiments/product.yaml, set: [precision=bf16, experiment.size=4096]}
  odd: {label: "4,095 wide", workload: ../experiments/product.yaml, set: [precision=bf16, experiment.size=4095]}
  gpt2: {label: GPT-2, workload: ../transformers/gpt2.json}
  padded: {workload: ../transformers/gpt2.json, what_if: pad}
  real_even: {label: "4,096 wide", capture: captures/product-even.json.gz}
  real_odd: {label: "4,095 wide", capture: captures/product-odd.json.gz}
  real_wide: {label: In bf16, capture: captures/wide.json.gz}
  real_narrow: {label: In fp8, capture: captures/wide-fp8.json.gz}

steps:
  - title: How much of the card?
    text: |-
      Count the FLOPs that a model needs for a step. Divide them by what the datasheet promises in that time, for bf16. That is MFU: model FLOPs utilisation.
      fp32 has 32 bits to a number. tf32 multiplies fewer of them, and bf16 stores half. Try each.
    code: |
      with torch.autocast("cuda", torch.bfloat16):
          loss = loss_fn(model(x), y)
    show: wide
    controls:
      - label: Number format
        options:
          - {label: bf16}
          - {label: tf32, set: precision=tf32}
          - {label: fp32, set: precision=fp32}
    readouts:
      - {label: MFU, value: "{100 * live.mfu}%"}
    claims:
      - 0.3 < wide.mfu < 0.75
      - full.mfu < 0.1

  - title: Eight bits
    text: >-
      In fp8, Tensor Cores are twice as fast again. So few bits need a scale for each tensor, and a
      cast before each GEMM.
    show: wide
    question:
      ask: What does fp8 take off the step?
      answers:
        - {text: Nothing, if: narrow.step > 0.95 * wide.step}
        - {text: Under a third, if: 0.67 < narrow.step / wide.step < 0.95}
        - {text: Half, if: narrow.step < 0.6 * wide.step}
      outcome: narrow
      reason: >-
        Only the layers' GEMMs get faster. Attention and the optimizer stay as they were, and the
        casts are new.
    claims:
      - narrow.gpu.fp8_rate = 2 * narrow.gpu.bf16_rate

  - title: One column fewer
    text: Take a row and a column off each matrix of a large GEMM.
    code: |
      a = torch.randn(4095, 4095, device="cuda",
                      dtype=torch.bfloat16)
      c = a @ a
    show: even
    question:
      ask: It took {even.step}. And now?
      answers:
        - {text: A little less, if: odd.step < even.step}
        - {text: A little more, if: 1 < odd.step / even.step < 1.5}
        - {text: Several times as long, if: odd.step > 2 * even.step}
      outcome: odd
      reason: >-
        The fast kernels fetch eight numbers at once, so a row must hold a multiple of eight. That is
        alignment.

  - title: An odd vocabulary
    text: |-
      GPT-2 knows 50,257 tokens. Its last GEMM has a column for each, so it is not aligned.
      Add a few tokens that never occur.
    code: |
      gpt2.resize_token_embeddings(
          pad_to_multiple_of=64)
    show: gpt2
    against: gpt2
    controls:
      - {label: Pad the vocabulary, what_if: pad}
    readouts:
      - {label: MFU, value: "{100 * live.mfu}%"}
    claims:
      - padded.step < 0.9 * gpt2.step

  - title: A real odd GEMM
    text: >-
      With one column fewer, it took {real_odd.measured.step / real_even.measured.step} times as
      long.
    show: [real_even, real_odd]
    claims:
      - real_odd.measured.step > 2 * real_even.measured.step

  - title: Real fp8
    text: |-
      These steps ran stepcast's own kernels. In bf16 they reached an MFU of {100 * real_wide.measured.mfu}%.
      fp8 made the step {real_wide.measured.step / real_narrow.measured.step} times as fast. MFU still counts against the rate of bf16, so it rose to {100 * real_narrow.measured.mfu}%.
    show: [real_wide, real_narrow]
    claims:
      - 1.1 < real_wide.measured.step / real_narrow.measured.step < 1.6
