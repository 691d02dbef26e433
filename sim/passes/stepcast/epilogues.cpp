#include "sim/passes/stepcast/epilogues.hpp"

#include <algorithm>
#include <ranges>

#include "model/fused.hpp"
#include "model/ranges.hpp"
#include "sim/passes/stepcast/tensor_uses.hpp"

namespace stepcast::fusion {
namespace {

std::optional<Fused> as_chain(const Launch& launch, const Program& program) {
  if (const auto* chain = launch.op.work.get_if<Fused>()) return *chain;
  const auto* lone = launch.op.work.get_if<Elementwise>();
  if (lone == nullptr || !signature_of(*lone)) return std::nullopt;
  const Tensor& result = program.tensors[launch.writes.front()];
  if (result.role != Role::activation) return std::nullopt;
  const int inputs = inputs_of(lone->function);
  const Fused::Part part{*lone, inputs == 1 ? std::vector{0} : std::vector{0, 1}};
  return Fused{result.rows(), result.columns(), inputs, {part}, {inputs}};
}

void read_first(TensorId tensor, Launch& launch, Fused& chain) {
  const auto other =
      static_cast<int>(std::ranges::find(launch.reads, tensor) - launch.reads.begin());
  std::swap(launch.reads[0], launch.reads[other]);
  for (Fused::Part& part : chain.parts) {
    for (int& value : part.reads) {
      if (value == 0 || value == other) value = other - value;
    }
  }
}

}  // namespace

std::optional<Command> with_epilogue(const Command& first, const Launch& epilogue,
                                     FusedGemm::Epilogue work, bool stores_product) {
  const Gemm* gemm = work_of<Gemm>(first);
  if (gemm == nullptr) return std::nullopt;
  const FusedGemm fused{*gemm, std::move(work), stores_product};
  if (!has_fused_kernel(fused, launch_of(first).op.dtype)) return std::nullopt;

  Command both = first;
  both.name += ".fused";
  Launch& launch = launch_of(both);
  launch.op.work = fused;
  launch.reads.insert(launch.reads.end(), epilogue.reads.begin() + 1, epilogue.reads.end());
  if (!stores_product) launch.writes.clear();
  append(launch.writes, epilogue.writes);
  return both;
}

Merges find_chains_after_gemms(const Program& program, std::int64_t least_pairs) {
  const TensorUses uses(program);
  Merges found;
  std::vector<bool> is_taken(program.cycle.size());
  int last_sync = -1;
  for (int place = 0; place < std::ssize(program.cycle); ++place) {
    const Command& command = program.cycle[place];
    if (std::holds_alternative<Synchronize>(command.action)) last_sync = place;
    std::optional<Fused> chain =
        is_launch(command) ? as_chain(launch_of(command), program) : std::nullopt;
    if (!chain) continue;
    Launch epilogue = launch_of(command);
    const int ready = uses.last_writer(epilogue.reads, place);
    if (ready <= last_sync || is_taken[ready]) continue;
    const Command& first = program.cycle[ready];
    const TensorId product = launch_of(first).writes.front();
    if (std::ranges::count(epilogue.reads, product) != 1) continue;
    read_first(product, epilogue, *chain);
    auto both = with_epilogue(first, epilogue, *chain, uses.readers[product].size() > 1);
    if (both && pairs_of_tiles(*work_of<Gemm>(first)) >= least_pairs) {
      found.merges.push_back({{&first, &command}, *std::move(both)});
      is_taken[ready] = true;
    }
  }
  return found;
}

}  // namespace stepcast::fusion
