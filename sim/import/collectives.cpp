#include <map>

#include "model/text/words.hpp"
#include "sim/import/json_scanner.hpp"
#include "sim/import/lift/dataflow.hpp"
#include "sim/import/names.hpp"
#include "sim/import/stages.hpp"

namespace stepcast {
namespace {

// Of "_allgather_base", "nccl:all_to_all" or "ncclDevKernel_AllReduce_Sum_f32_RING_LL".
std::optional<Collective::Kind> collective_named(std::string_view written) {
  using enum Collective::Kind;
  std::string name = normalized(written);
  std::erase(name, '_');
  if (mentions(name, {"reducescatter"})) return reduce_scatter;
  if (mentions(name, {"allgather"})) return all_gather;
  if (mentions(name, {"allreduce", "barrier"})) return all_reduce;
  if (mentions(name, {"alltoall"})) return all_to_all;
  if (mentions(name, {"send", "recv", "coalesced"})) return send_receive;
  if (mentions(name, {"broadcast", "reduce"})) return broadcast;
  return std::nullopt;
}

// Of "BFloat16", "Long" or "float32".
Bytes size_of_type_named(std::string_view written) {
  const std::string name = normalized(written);
  if (mentions(name, {"16", "half", "short"})) return {2};
  if (mentions(name, {"64", "long", "double"})) return {8};
  return {mentions(name, {"8", "byte", "char", "bool"}) ? 1.0 : 4.0};
}

std::int64_t count_in(std::string_view text, std::int64_t most) {
  return std::clamp<std::int64_t>(to_integer(text).value_or(0), 0, most);
}

// Of "[0, 8, 16, ...]".
std::int64_t stride_of(std::string members) {
  std::erase_if(members, [](char c) { return c == '[' || c == ']'; });
  const auto ranks = split(members, ',');
  if (ranks.size() < 2) return 1;
  return std::max<std::int64_t>(count_in(ranks[1], most_gpus) - count_in(ranks[0], most_gpus), 1);
}

std::optional<TracedCollective> from_arguments(const WrittenCollective& written, int world_size) {
  const std::optional<Collective::Kind> kind = collective_named(written.name);
  if (!kind) return std::nullopt;
  const std::int64_t elements =
      std::max(count_in(written.inputs, most_elements), count_in(written.outputs, most_elements));
  const std::int64_t ranks = count_in(written.ranks, most_gpus);
  return TracedCollective{{*kind, size_of_type_named(written.dtype) * real(elements),
                           ranks > 0 ? ranks : world_size, stride_of(written.members)},
                          written.group + written.members};
}

// Older versions have only a range such as "nccl:all_reduce", with the input's shape.
std::optional<TracedCollective> from_ranges(const Trace& trace, const Event& kernel) {
  const Names& names = trace.timeline.names;
  ScopeId id = kernel.call != no_id ? trace.facts[kernel.call].scope : no_id;
  while (id != no_id && !names[trace.scopes[id].name].starts_with("nccl:"))
    id = trace.scopes[id].parent;
  const auto kind = collective_named(names[id != no_id ? trace.scopes[id].name : kernel.name]);
  if (!kind) return std::nullopt;

  Collective work{.kind = *kind, .ranks = trace.world_size};
  if (id != no_id && trace.scopes[id].operands != no_id)
    work.bytes = sum_of(tensors_of(trace.operands[trace.scopes[id].operands], ""), &Tensor::size);
  if (kind == Collective::Kind::all_gather) work.bytes = work.bytes * real(work.ranks);
  return is_sound(work) ? std::optional(TracedCollective{work}) : std::nullopt;
}

}  // namespace

void describe_collectives(Recording& recording) {
  Trace& trace = recording.trace;
  const std::vector<bool> is_nccl = trace.timeline.names.each(is_collective);
  std::map<TracedCollective, int> places;
  for (std::size_t id = 0; id < trace.facts.size(); ++id) {
    const Event& kernel = trace.timeline.events[id];
    const int written = std::exchange(trace.facts[id].collective, no_id);
    if (kernel.kind != EventKind::kernel || !is_nccl[kernel.name]) continue;
    auto found = written != no_id ? from_arguments(recording.collectives[written], trace.world_size)
                                  : std::nullopt;
    if (!found) found = from_ranges(trace, kernel);
    if (!found) continue;
    const auto [place, is_new] = places.try_emplace(*found, static_cast<int>(places.size()));
    if (is_new) trace.collectives.push_back(*found);
    trace.facts[id].collective = place->second;
  }
  for (const TracedCollective& each : trace.collectives)
    trace.world_size = std::max(trace.world_size, static_cast<int>(each.work.ranks));
}

}  // namespace stepcast
