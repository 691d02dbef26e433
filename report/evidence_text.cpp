#include <fmt/format.h>
#include <fmt/ranges.h>

#include "model/text/counted.hpp"
#include "report/wording.hpp"

namespace stepcast {
namespace {

// Such as "12 kernels", or "0.25 syncs" for work that only some steps do.
std::string amount(double count, std::string_view noun) {
  const std::string number = count_text(count);
  return number + counted(number == "1" ? 1 : 2, noun).substr(1);
}

// Such as "12 kernels (3.1 ms)". A workload's commands have no recorded time.
std::string amount(const Tally& tally, std::string_view noun) {
  return amount(tally.count(), noun) +
         (tally.time().value > 0 ? fmt::format(" ({})", to_text(tally.time())) : "");
}

// Such as ".item() in train.py(12): step ×2, aten::nonzero and others".
std::string largest(const Tally& tally) {
  constexpr std::size_t shown = 3;
  const std::vector<Tally::Entry> entries = tally.entries();
  std::vector<std::string> texts;
  for (const Tally::Entry& entry : std::span(entries).first(std::min(shown, entries.size()))) {
    std::string& text = texts.emplace_back(entry.what);
    if (!entry.source.empty()) text += " in " + entry.source;
    if (count_text(entry.count) != "1") text += " ×" + count_text(entry.count);
  }
  return fmt::format("{}{}", fmt::join(texts, ", "), entries.size() > shown ? " and others" : "");
}

std::string needed_reads(const Evidence& evidence) {
  if (evidence.kept.count() == 0) return "";
  return fmt::format(" The step cannot go on without {}: {}.",
                     amount(evidence.kept.count(), "other read"), largest(evidence.kept));
}

std::string of_batch(const Effect& effect) {
  const Evidence& evidence = effect.evidence;
  if (!effect.settings.empty())
    return fmt::format("The batch is {}, not {}.", effect.settings.front().value,
                       effect.previous.front().value);
  return fmt::format(
      "The batch is {:g} times the trace's. {} follow it, as do its making and its copies. {} goes "
      "on the weights, and stays.{}",
      evidence.factor, amount(evidence.touched, "kernel"), to_text(evidence.kept.time()),
      evidence.has_shapes ? "" : fmt::format(" {}", how_to_record_shapes));
}

std::string of_precision(const Effect& effect) {
  const Evidence& evidence = effect.evidence;
  if (!effect.settings.empty())
    return fmt::format("The step computes in {}, not {}.", effect.settings.front().value,
                       effect.previous.front().value);
  std::string text = fmt::format("{} move to {}: {}.", amount(evidence.touched, "GEMM"),
                                 evidence.subject, largest(evidence.touched));
  if (evidence.subject == "tf32") return text;
  if (evidence.subject == "fp8")
    return fmt::format("{} Scaling and casting their operands takes {}{}.", text,
                       amount(evidence.launches, "kernel"),
                       evidence.is_compiled ? "" : ", which torch.compile would fuse");
  text += evidence.launches > 0
              ? fmt::format(" Most other kernels move half the bytes, and autocast adds {}.",
                            amount(evidence.launches, "cast"))
              : " The trace has no shapes, so autocast's casts are left out.";
  return text + (evidence.adds_grad_scaler ? " GradScaler adds a pass over the gradients." : "");
}

std::string of_no_sync(const Evidence& evidence) {
  std::vector<std::string> sentences;
  if (evidence.touched.count() > 0)
    sentences.push_back(fmt::format("The CPU stops for the GPU at {}: {}.",
                                    amount(evidence.touched.count(), "sync"),
                                    largest(evidence.touched)));
  if (evidence.moves_nan_check)
    sentences.emplace_back("The NaN check moves to a thread of its own.");
  return fmt::format("{}{}", fmt::join(sentences, " "), needed_reads(evidence));
}

std::string of_prepare(const Effect& effect) {
  const Evidence& evidence = effect.evidence;
  const std::string time = to_text(evidence.cpu_time);
  if (effect.settings.empty())
    return fmt::format(
        "The thread that launches spends {} a step on getting batches.{}", time,
        evidence.has_workers ? " Its DataLoader has workers, but too few to keep up." : "");
  return evidence.factor == 0 ? fmt::format("Workers take over the {} of batch/prepare.", time)
                              : fmt::format("batch/prepare takes {}, not {}.",
                                            to_text(evidence.cpu_time / evidence.factor), time);
}

std::string of_graph(const Evidence& evidence) {
  std::string text = fmt::format("{} replay {}", amount(evidence.launches, "graph launch"),
                                 amount(evidence.touched.count(), "launch"));
  if (count_text(evidence.launches) == "1")
    text = fmt::format("One graph replays {}", amount(evidence.touched.count(), "launch"));
  text += evidence.touched.time().value > 0
              ? fmt::format(", which cost the CPU {}.", to_text(evidence.cpu_time))
              : ".";
  if (evidence.kept.count() == 0) return text;
  return fmt::format("{} A graph cannot hold a sync, so the step is split at {}.", text,
                     largest(evidence.kept));
}

std::string of_channels_last(const Evidence& evidence) {
  std::string text = fmt::format("{} take images with their channels first.",
                                 amount(evidence.launches, "convolution call"));
  if (evidence.touched.count() > 0)
    text += fmt::format(" cuDNN converts those in {}: {}.", amount(evidence.touched, "kernel"),
                        largest(evidence.touched));
  if (evidence.kept.count() > 0)
    text += fmt::format(" Batch norm's {} get faster too.", amount(evidence.kept, "kernel"));
  return text;
}

std::string of_fuse(const Evidence& evidence) {
  const Tally& touched = evidence.touched;
  std::string text = fmt::format("{} become {}: {}.", amount(touched, "kernel"),
                                 count_text(evidence.launches), largest(touched));
  if (touched.time().value > 0)
    text +=
        " The GEMMs stay, but for the padding of odd widths, and so does most of the CPU time of "
        "each launch that remains.";
  if (evidence.spells_out_mask)
    text += " Attention gets slower: compiled, Transformers passes its causal mask as a tensor.";
  if (evidence.may_split_attention)
    text +=
        " Compiled, Transformers may pass a mask that no fused attention takes, which this leaves "
        "out.";
  return text;
}

std::string of_recompute(const Evidence& evidence) {
  return fmt::format("{} {} {} a second time: {}.", amount(evidence.launches, "layer"),
                     evidence.subject == "on" ? "keep only their inputs, and run" : "now run",
                     amount(evidence.touched, "kernel"), largest(evidence.touched));
}

// Of a change that a workload makes through a key that has no pass.
bool only_sets_a_key(Change change) {
  return change == Change::fused_attention || change == Change::fused_loss ||
         change == Change::fused_optimizer || change == Change::recompute;
}

std::string what_it_does(const Effect& effect) {
  const Evidence& evidence = effect.evidence;
  const Tally& touched = evidence.touched;
  if (!effect.settings.empty() && !evidence.subject.empty())
    return fmt::format("The step is written out again, as it runs with {}.", evidence.subject);
  if (!effect.settings.empty() && only_sets_a_key(effect.change))
    return fmt::format("The step is written out again with {}.", effect.settings.front().text());
  const bool is_traced = touched.time().value > 0;
  switch (effect.change) {
    case Change::batch: return of_batch(effect);
    case Change::precision: return of_precision(effect);
    case Change::pad:
      return fmt::format("An odd width keeps {} from wide loads: {}. So {}.",
                         amount(touched, "GEMM"), largest(touched), evidence.subject);
    case Change::channels_last: return of_channels_last(evidence);
    case Change::multi_tensor:
      return fmt::format("{} in loops become {}: {}.{}", amount(touched.count(), "launch"),
                         count_text(evidence.launches), largest(touched),
                         is_traced ? " This takes each round to be on tensors of its own." : "");
    case Change::fuse: return of_fuse(evidence);
    case Change::fused_attention:
      return fmt::format("{} store attention's scores, in {}: {}.{}", amount(touched, "kernel"),
                         amount(evidence.launches, "layer"), largest(touched),
                         evidence.is_causal ? " Its square mask is taken to be causal." : "");
    case Change::fused_loss:
      return fmt::format("{} go over {} of logits, and would take them in {}: {}.",
                         amount(touched, "kernel"), to_text(evidence.bytes),
                         amount(evidence.launches, "chunk"), largest(touched));
    case Change::fused_optimizer:
      return fmt::format("{}'s {} become one pass over the weights: {}.", evidence.subject,
                         amount(touched, "kernel"), largest(touched));
    case Change::recompute: return of_recompute(evidence);
    case Change::copy_stream:
    case Change::pinned:
      return fmt::format(
          "{} {} of {}: {}.",
          effect.change == Change::pinned ? "The CPU waits for" : "Kernels wait behind",
          amount(touched, "copy"), to_text(evidence.bytes), largest(touched));
    case Change::no_sync: return of_no_sync(evidence);
    case Change::prepare: return of_prepare(effect);
    case Change::graph: return of_graph(evidence);
    case Change::no_straggler:
      return fmt::format(
          "Each rank's kernels, launches and other CPU work take no longer than the typical "
          "rank's. "
          "That speeds up {}.",
          evidence.subject);
    case Change::host:
      return fmt::format(
          "Calls, dispatch, staging and the CPU's own work run {:g}× as fast. The link to the GPU "
          "stays as it is.",
          evidence.factor);
    case Change::kernel: break;
  }
  return fmt::format("{:?} matches {}: {}.", evidence.subject, amount(touched, "kernel"),
                     largest(touched));
}

std::string already_done(const Effect& effect) {
  if (effect.change == Change::precision)
    return effect.settings.empty()
               ? "The job's GEMMs run in 16 bits or fewer already."
               : fmt::format("The step computes in {} already.", effect.settings.front().value);
  if (effect.change == Change::recompute)
    return fmt::format("Recomputation is {} already.", effect.evidence.subject);
  if (effect.change == Change::fused_attention) return "The job stores no attention scores.";
  if (effect.change == Change::fused_optimizer) return "The optimizer is fused already.";
  if (effect.change == Change::fused_loss) return "The loss is fused already.";
  if (!effect.settings.empty()) return effect.settings.front().key + " is on already.";
  if (effect.change == Change::pinned) return "The copies are pinned and asynchronous already.";
  return effect.change == Change::fuse ? "The job runs under torch.compile already."
                                       : "The job replays a CUDA graph already.";
}

std::string nothing_to_change(const Effect& effect) {
  const Evidence& evidence = effect.evidence;
  switch (effect.change) {
    case Change::batch:
      return fmt::format("The batch rounds to {} again.", effect.settings.front().value);
    case Change::precision:
      if (evidence.subject == "fp8")
        return "No layer can move to fp8. That takes an nn.Linear, which GPT-2's Conv1D is not, "
               "whose widths are multiples of 16. The head stays as it is.";
      return fmt::format("No GEMM runs in a wider type than {}.", evidence.subject);
    case Change::pad: return "No layer on the Tensor Cores has a width that padding would help.";
    case Change::channels_last: return "No convolution on the Tensor Cores has its channels first.";
    case Change::fused_attention: return "The step has no softmax between two batched GEMMs.";
    case Change::fused_loss: return "The step trains no head on a cross-entropy of many tokens.";
    case Change::fused_optimizer: return "The step has no optimizer of torch.optim.";
    case Change::recompute:
      return evidence.subject == "on" ? "The step has no layers that repeat, and a backward pass."
                                      : "Compiled code does not show what it recomputes.";
    case Change::multi_tensor: return "The step has no loop over tensors.";
    case Change::fuse:
      return "No elementwise kernel or normalisation follows another that it could join.";
    case Change::copy_stream:
      return "The step has no copy to the GPU on a stream that runs kernels.";
    case Change::pinned: return "The step copies nothing to the GPU.";
    case Change::no_sync:
      return "The step waits for no result that it could do without." + needed_reads(evidence);
    case Change::prepare:
      return effect.settings.empty()
                 ? "The step has no DataLoader, and no CPU work before a copy to the GPU."
                 : "Making a batch takes no time: pipeline.prepare is 0.";
    case Change::no_straggler:
      return "It takes the traces of several ranks, of which some are slower.";
    case Change::graph: return "The step has no two launches in a row.";
    default:
      return fmt::format(
          R"(No kernel has {:?} in its name or its operator; "stepcast predict --all" lists them.)",
          evidence.subject);
  }
}

}  // namespace

std::string evidence_text(const Effect& effect) {
  const Evidence& evidence = effect.evidence;
  if (!evidence.obstacle) return what_it_does(effect);
  switch (*evidence.obstacle) {
    case Obstacle::already_done: return already_done(effect);
    case Obstacle::nothing_to_change: return nothing_to_change(effect);
    case Obstacle::no_shapes: return std::string(how_to_record_shapes);
    case Obstacle::no_tensor_cores:
      return fmt::format(
          "The GPU has no {} Tensor Cores.{}", evidence.subject,
          evidence.subject != "fp16" && evidence.subject != "fp8" ? " Try precision=fp16." : "");
    case Obstacle::fp64:
      return fmt::format("The GEMMs are in fp64, which {} leaves alone.",
                         evidence.subject == "tf32" ? "tf32" : "autocast");
    case Obstacle::too_small:
      if (effect.change == Change::prepare)
        return fmt::format("Getting a batch takes only {}.", to_text(evidence.cpu_time));
      return fmt::format("GEMMs in fp32 take only {} of the kernels' {}.",
                         to_text(evidence.touched.time()), to_text(evidence.whole));
    case Obstacle::unsupported:
      if (effect.change == Change::recompute)
        return "A trace's layers are recomputed whole; a config.json takes selective.";
      if (effect.change == Change::fused_optimizer)
        return fmt::format("PyTorch has no fused {} for the GPU.", evidence.subject);
      return "The job calls scaled_dot_product_attention already, and no fused kernel takes its "
             "mask, its bias or its heads.";
    case Obstacle::undone:
      return fmt::format("{} would copy each image back into the old layout.", evidence.subject);
    case Obstacle::out_of_memory: return "The job would no longer fit in the GPU's memory.";
    case Obstacle::only_lowers: return "A trace's precision can only be lowered.";
    case Obstacle::out_of_range:
      return fmt::format("The batch would be {}, and must be from 1 to {}.",
                         effect.settings.front().value, evidence.subject);
    case Obstacle::experiment:
      if (effect.change == Change::precision) return "The CPU computes in fp32 alone.";
      return effect.change == Change::no_sync ? "An experiment is timed by waiting for its result."
                                              : "An experiment has no batch.";
    case Obstacle::refused: break;
  }
  return fmt::format("It is refused: {}.", evidence.subject);
}

}  // namespace stepcast
