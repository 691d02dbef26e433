format: 1
title: FlashAttention
order: 11

scenarios:
  stored:
    label: Storing the scores
    workload: workloads/decoder.json
    set: [framework=pytorch, kernels.attention=materialised]
  longer:
    workload: workloads/decoder.json
    set: [framework=pytorch, kernels.attention=materialised, sequence=4096]
  tiled: {label: In tiles, workload: workloads/decoder.json, set: framework=pytorch}
  tiled_longer: {workload: workloads/decoder.json, set: [framework=pytorch, sequence=4096]}
  real_stored: {label: Storing the scores, capture: captures/decoder-materialised.json.gz}
  real_tiled: {label: In tiles, capture: captures/decoder.json.gz}

steps:
  - title: Every token meets every token
    text: |-
      A language model reads a sequence of tokens, which are pieces of words.
      Attention scores each pair of them. Softmax turns the scores into shares, and each token takes that mix of the others' values.
      Double the sequence, and there are four times the scores.
    code: |
      s = q @ k.mT / math.sqrt(q.size(-1))
      y = (s + mask).softmax(-1) @ v
    show: stored
    view: memory
    controls:
      - {label: Tokens in a sequence, set: sequence, from: 512, to: 4096, start: 2048}
    readouts:
      - {label: Activations, value: "{live.memory.activations}"}
    claims:
      - longer.memory.activations > 3 * stored.memory.activations

  - title: Never store them
    text: >-
      FlashAttention is one fused kernel. It makes a tile of scores inside an SM, uses it, and drops
      it. Backward makes each tile again.
    code: |
      y = F.scaled_dot_product_attention(
          q, k, v, is_causal=True)
    show: stored
    question:
      ask: The scores are computed twice. What does a step take?
      answers:
        - {text: More, if: tiled.step > 1.05 * stored.step}
        - {text: About the same, if: tiled.step ~ stored.step}
        - {text: Under half, if: tiled.step < 0.5 * stored.step}
      outcome: tiled
      reason: >-
        The time went on carrying scores to HBM and back. Traffic falls from {stored.hbm_traffic} to
        {tiled.hbm_traffic}.
    claims:
      - tiled.hbm_traffic < 0.5 * stored.hbm_traffic

  - title: Long sequences
    text: |-
      Memory now grows in step with the sequence.
      The arithmetic does not: every pair still gets its score. On a long sequence, attention takes more and more of the step.
    show: tiled
    view: memory
    controls:
      - {label: Tokens in a sequence, set: sequence, from: 512, to: 8192, start: 2048}
    readouts:
      - {label: Activations, value: "{live.memory.activations}"}
      - {label: Tokens a second, value: "{live.tokens / live.step * 1 s}"}
    claims:
      - tiled_longer.memory.activations ~ 2 * tiled.memory.activations
      - tiled_longer.step > 2.05 * tiled.step

  - title: On a real card
    text: |-
      These steps ran stepcast's own kernels.
      Tiles took the step from {real_stored.measured.step} to {real_tiled.measured.step}, and the memory from {real_stored.measured.memory.peak} to {real_tiled.measured.memory.peak}. Both compute the same attention.
    show: [real_stored, real_tiled]
    claims:
      - real_tiled.measured.step < 0.6 * real_stored.measured.step
      - real_tiled.measured.memory.peak < 0.5 * real_stored.measured.memory.peak
