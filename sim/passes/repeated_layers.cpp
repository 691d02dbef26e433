#include "sim/passes/repeated_layers.hpp"

#include <algorithm>

#include "sim/passes/footprint.hpp"

namespace stepcast {
namespace {

constexpr std::size_t longest_layer = 1024;  // in operators

// One call of an operator, which may launch other kernels in one layer than in the next.
struct OperatorCallAt {
  std::size_t first{};  // of its launches
  std::size_t name{};   // hashed
  bool multiplies = false;
};

std::vector<OperatorCallAt> calls_in(LayerLaunches launches, const Program& program) {
  std::vector<OperatorCallAt> calls;
  int last = no_id;
  for (std::size_t i = 0; i < launches.size(); ++i) {
    const int invocation = program.origin_of(*launches[i]).invocation;
    if (std::exchange(last, invocation) != invocation || invocation == no_id)
      calls.push_back({i, std::hash<std::string_view>()(operator_of(launches[i]->name))});
    calls.back().multiplies |= multiplies(*launches[i]);
  }
  return calls;
}

struct Repeat {
  std::size_t length = 1;
  std::size_t rounds = 0;
};

// The one that covers most of the calls from the first on.
Repeat repeat_at(std::span<const OperatorCallAt> calls) {
  Repeat best;
  bool has_gemm = false;
  for (std::size_t length = 1; length <= std::min(longest_layer, calls.size() / 2); ++length) {
    has_gemm = has_gemm || calls[length - 1].multiplies;
    if (!has_gemm || (best.rounds > 0 && length % best.length == 0)) continue;
    std::size_t end = length;
    while (end < calls.size() && calls[end].name == calls[end - length].name) ++end;
    const std::size_t rounds = end / length;
    if (rounds > 1 && rounds * length > best.rounds * best.length) best = {length, rounds};
  }
  return best;
}

}  // namespace

std::vector<LayerLaunches> repeated_layers(LayerLaunches forward, const Program& program) {
  const std::vector<OperatorCallAt> calls = calls_in(forward, program);
  const auto launch_of_call = [&](std::size_t call) {
    return forward.begin() +
           static_cast<std::ptrdiff_t>(call < calls.size() ? calls[call].first : forward.size());
  };
  std::vector<LayerLaunches> layers;
  for (std::size_t at = 0; at < calls.size();) {
    const auto [length, rounds] = repeat_at(std::span(calls).subspan(at));
    // A short repeat is a part of one layer, such as its three projections.
    if (length * rounds * 20 < calls.size() || rounds == 0) {
      ++at;
      continue;
    }
    for (std::size_t round = 0; round < rounds; ++round, at += length)
      layers.emplace_back(launch_of_call(at), launch_of_call(at + length));
  }
  return layers;
}

}  // namespace stepcast
