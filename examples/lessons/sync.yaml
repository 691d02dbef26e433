format: 1
title: Syncs
order: 3

scenarios:
  quiet: {label: Never reading, workload: workloads/loop.yaml}
  reading: {label: Printing the loss, workload: workloads/loop.yaml, set: pipeline.log_loss_every=1}
  reading_free:
    workload: workloads/loop.yaml
    set: [pipeline.log_loss_every=1, pipeline.prepare=0ms]
  rarely: {workload: workloads/loop.yaml, set: pipeline.log_loss_every=8}
  branch: {label: With the NaN check, workload: workloads/loop.yaml, set: pipeline.nan_check=blocking}
  slow_branch:
    workload: workloads/loop.yaml
    set: [pipeline.prepare=3ms, pipeline.nan_check=blocking]
  slow_thread:
    workload: workloads/loop.yaml
    set: [pipeline.prepare=3ms, pipeline.nan_check=thread]
  real_reading: {label: Printing the loss, capture: captures/loop-read.json.gz}
  real_quiet: {label: Never reading, capture: captures/loop.json.gz}
  real_branch: {label: NaN check in the loop, capture: captures/loop-nan-blocking.json.gz}
  real_thread: {label: NaN check on a thread, capture: captures/loop-nan-thread.json.gz}

steps:
  - title: Print the loss
    text: You add one line to the loop. It fetches a single number from the GPU.
    code: |
      optimizer.step()
      print(loss.item())
    show: quiet
    question:
      ask: A step took {quiet.step}. What does the line add?
      answers:
        - {text: A few microseconds, if: reading.step - quiet.step < 20 us}
        - {text: About a tenth of the step, if: 0.05 < reading.step / quiet.step - 1 < 0.2}
        - {text: Over half as much again, if: reading.step > 1.5 * quiet.step}
      outcome: reading
      reason: >-
        It adds {reading.step - quiet.step}. The CPU must wait for all that it has queued. That is
        a sync. Only then does it start on the next batch, and the GPU has nothing to do.
    claims:
      - reading.parts.prepare ~ reading.cpu.prepare

  - title: The price is what comes next
    text: |-
      Press Play, and watch the queue drain. The GPU then idles until the next launch.
      Make the batches cheap, and the same sync costs almost nothing.
      Or let the GPU add up the losses, and fetch the total now and then.
    code: |
      total += loss.detach().float()  # no sync
      if step % n == 0:
          print(total.item() / n)
          total.zero_()
    show: reading
    playhead: 0%
    controls:
      - {label: Making a batch, set: pipeline.prepare, from: 0.05 ms, to: 3 ms, start: 2 ms}
      - {label: Steps between reads, set: pipeline.log_loss_every, from: 1, to: 8, start: 1}
    readouts:
      - {label: GPU idle, value: "{live.idle}"}
    claims:
      - reading_free.step ~ quiet.step
      - rarely.idle < 0.2 * reading.idle

  - title: A hidden sync
    text: A loss that is not a number, a NaN, means that training has failed. isnan only queues a kernel. But the branch needs its result on the CPU, so it syncs.
    code: |
      bad = torch.isnan(loss)   # no sync
      if bad: break             # a sync
      loss.backward()
    show: quiet
    question:
      ask: Printing cost {reading.step - quiet.step}. What does this sync cost?
      answers:
        - {text: Almost nothing, if: branch.step ~ quiet.step}
        - {text: About the same, if: 0.8 * reading.step < branch.step < 1.1 * reading.step}
        - {text: "More: it is in mid-step", if: branch.step > 1.1 * reading.step}
      outcome: branch
      reason: >-
        The queue empties, but backward refills it after {branch.parts.sync}. Backward then lasts
        just long enough to hide the next batch.
    claims:
      - branch.parts.sync < 50 us
      - branch.parts.prepare < 0.02 * branch.step

  - title: Let another thread wait
    text: |-
      That was luck. With batches of {slow_branch.cpu.prepare}, backward is too short to hide them, and the branch opens a gap.
      Hand the flag to a second thread, and the gap closes. The catch: a few more steps update the weights before training stops.
    code: |
      flags.put(torch.isnan(loss))
      if stop.is_set(): break
      # The second thread:
      while not flags.get(): pass
      stop.set()
    show: slow_branch
    controls:
      - label: Who waits for the flag
        options:
          - {label: The loop}
          - {label: A second thread, set: pipeline.nan_check=thread}
    readouts:
      - {label: GPU idle, value: "{live.idle}"}
      - {label: Updates after a NaN, value: "{live.steps_after_nan}"}
    claims:
      - slow_branch.parts.prepare > 0.2 * slow_branch.step
      - slow_thread.idle < 0.05 * slow_thread.step
      - slow_branch.steps_after_nan = 0
      - 0 < slow_thread.steps_after_nan < 6

  - title: On a real card
    text: >-
      Printing the loss added {real_reading.measured.step - real_quiet.measured.step} to each step:
      nearly the {real_reading.cpu.prepare} that a batch takes to make.
    show: [real_reading, real_quiet]
    claims:
      - 0.75 < (real_reading.measured.step - real_quiet.measured.step) / real_reading.cpu.prepare < 1

  - title: The NaN check, for real
    text: >-
      These batches are the slower ones, of {real_branch.cpu.prepare}. Moving the check to a thread
      saved {real_branch.measured.step - real_thread.measured.step} a step.
    show: [real_branch, real_thread]
    claims:
      - real_thread.measured.step < 0.9 * real_branch.measured.step
