format: 1
title: The queue
order: 2

scenarios:
  loop: {label: A step, workload: workloads/loop.yaml}
  free: {label: With free batches, workload: workloads/loop.yaml, set: pipeline.prepare=0ms}
  slow: {label: With slow batches, workload: workloads/loop.yaml, set: pipeline.prepare=5ms}
  real: {label: As in the lesson, capture: captures/loop.json.gz}
  real_free: {label: Free batches, capture: captures/loop-no-prepare.json.gz}
  real_slow: {label: Slow batches, capture: captures/loop-slow-prepare.json.gz}

steps:
  - title: One training step
    text: |-
      The CPU makes a batch and sends it over. The GPU runs forward, the loss, backward and the update: {loop.kernels} kernels in all.
      Only the batch travels. The weights never leave the card. Updating them is just a few more kernels, so the CPU need not wait for that either.
    code: |
      for x, y in loader:        # prepare
          x = x.cuda(non_blocking=True)
          y = y.cuda(non_blocking=True)
          out = model(x)         # forward
          loss = loss_fn(out, y)
          loss.backward()
          optimizer.step()       # update
          optimizer.zero_grad()
    show: loop
    readouts:
      - {label: Forward, value: "{loop.phases.forward}"}
      - {label: Backward, value: "{loop.phases.backward}"}
    claims:
      - loop.phases.optimizer > 0 us
      - loop.parts.sync = 0 us

  - title: Make the batches free
    text: >-
      Making each batch costs the CPU {loop.cpu.prepare}. A step takes {loop.step}. You spend a week
      on the data loader, and now a batch costs nothing.
    show: loop
    number_steps: true
    question:
      ask: How long does a step take now?
      answers:
        - {text: "About {loop.step - loop.cpu.prepare}", if: free.step ~ loop.step - loop.cpu.prepare}
        - {text: "About {loop.step - loop.cpu.prepare / 2}", if: free.step ~ loop.step - loop.cpu.prepare / 2}
        - {text: "Still {loop.step}", if: free.step ~ loop.step}
      outcome: free
      reason: >-
        The week bought nothing. The CPU was making each batch while the GPU trained on an earlier
        one, so the GPU never waited for it.
    claims:
      - loop.parts.prepare = 0 us

  - title: A launch does not wait
    text: |-
      model(x) returns before anything is computed. Each launch only puts a kernel in a queue.
      Press Play. The CPU queues a whole step in {loop.cpu.launch_call}, and turns to the next batch. The GPU needs {loop.kernel_time} to work through it.
      The CPU works ahead, as the steps' numbers show. It rests until one of its two buffers for batches is free.
    code: |
      sent[i % 2].synchronize()  # the rest
      x = buffers[i % 2].copy_(batch)
      x = x.cuda(non_blocking=True)
      sent[i % 2].record()
    show: loop
    number_steps: true
    playhead: 0%
    readouts:
      - {label: Deepest queue, value: "{loop.queue}"}
    claims:
      - loop.cpu.launch_call < 0.1 * loop.kernel_time
      - loop.queue > loop.kernels
      - loop.cpu.thread_wait > 0.2 * loop.step

  - title: Look for gaps first
    text: |-
      Slow the batches down. Nothing happens, until the CPU needs longer for a step than the GPU does. Then the queue runs dry, and gaps open in the GPU's row.
      The slower of the two is the bottleneck. So read any profile from the GPU's row: with no gaps there, a faster CPU cannot help.
    show: loop
    number_steps: true
    controls:
      - {label: Making a batch, set: pipeline.prepare, from: 0.5 ms, to: 8 ms, start: 2 ms}
    readouts:
      - {label: GPU idle, value: "{live.idle}"}
    claims:
      - slow.step ~ slow.cpu.prepare + slow.cpu.launch_call
      - slow.parts.prepare > 0.3 * slow.step

  - title: On a real card
    text: |-
      With batches of {real.cpu.prepare}, a step took {real.measured.step}. With free ones it took {real_free.measured.step}: no gain worth a week.
      With batches of {real_slow.cpu.prepare}, the GPU stood idle for {real_slow.measured.idle} of every step.
    show: [real, real_free, real_slow]
    claims:
      - real_free.measured.step ~ real.measured.step
      - real_slow.measured.idle > 0.3 * real_slow.measured.step
