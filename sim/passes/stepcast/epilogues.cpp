#include "sim/passes/stepcast/epilogues.hpp"

#include <algorithm>
#include <ranges>

#include "model/fused.hpp"
#include "model/ops/embedding.hpp"
#include "model/ops/fused_gemm.hpp"
#include "model/ranges.hpp"

namespace stepcast::fusion {
namespace {

// By tensor, the places in the cycle of the launches that use it, in order.
struct TensorUses {
  std::vector<std::vector<int>> readers;
  std::vector<std::vector<int>> writers;

  explicit TensorUses(const Program& program)
      : readers(program.tensors.size()), writers(program.tensors.size()) {
    for (int place = 0; place < std::ssize(program.cycle); ++place) {
      if (!is_launch(program.cycle[place])) continue;
      const Launch& launch = launch_of(program.cycle[place]);
      for (const TensorId id : launch.reads) readers[id].push_back(place);
      for (const TensorId id : launch.writes) writers[id].push_back(place);
    }
  }

  // The last launch before this place that writes any of them, or -1.
  int last_writer(const std::vector<TensorId>& tensors, int place) const {
    int last = -1;
    for (const TensorId id : tensors) {
      const auto next = std::ranges::lower_bound(writers[id], place);
      if (next != writers[id].begin()) last = std::max(last, next[-1]);
    }
    return last;
  }

  bool is_read_between(TensorId id, int first, int last) const {
    const auto next = std::ranges::lower_bound(readers[id], first);
    return next != readers[id].end() && *next < last;
  }
};

// The epilogue's first read is the GEMM's product.
std::optional<Command> joined(const Command& first, const Launch& epilogue,
                              FusedGemm::Epilogue work, bool stores_product,
                              std::int64_t least_pairs) {
  const Gemm* gemm = work_of<Gemm>(first);
  if (gemm == nullptr || pairs_of_tiles(*gemm) < least_pairs) return std::nullopt;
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

// A tied head's GEMM begins its weight's gradient, and the embedding adds to that last of all. The
// other way round, the GEMM ends it, and can take the update in.
struct TiedGradient {
  Command scatter;
  Command gemm;
};

std::optional<TiedGradient> with_gemm_last(Command gemm, Command scatter) {
  if (work_of<Gemm>(gemm) == nullptr || work_of<Embedding>(scatter) == nullptr) return std::nullopt;
  Gemm adding = *work_of<Gemm>(gemm);
  Embedding beginning = *work_of<Embedding>(scatter);
  std::swap(adding.adds, beginning.adds);
  launch_of(gemm).op.work = adding;
  launch_of(gemm).reads.push_back(launch_of(scatter).reads.back());
  launch_of(scatter).op.work = beginning;
  launch_of(scatter).reads.pop_back();
  return TiedGradient{std::move(scatter), std::move(gemm)};
}

}  // namespace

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
    if (auto both =
            joined(first, epilogue, *chain, uses.readers[product].size() > 1, least_pairs)) {
      found.merges.push_back({{&first, &command}, *std::move(both)});
      is_taken[ready] = true;
    }
  }
  return found;
}

void update_in_gemms(Rewriter& rewriter, std::int64_t least_pairs) {
  Program& program = rewriter.program();
  const TensorUses uses(program);
  for (int place = 0; place < std::ssize(program.cycle); ++place) {
    const Command& command = program.cycle[place];
    const auto* update = work_of<Update>(command);
    if (update == nullptr) continue;
    const Launch& epilogue = launch_of(command);
    const TensorId gradient = epilogue.reads.front();
    const std::vector<int>& writers = uses.writers[gradient];
    // Each writer but the first reads it too.
    if (writers.empty() || writers.size() > 2 || uses.readers[gradient].size() != writers.size())
      continue;
    const auto is_still_needed = [&](TensorId id) {
      return uses.is_read_between(id, writers.back(), place);
    };
    if (std::ranges::any_of(epilogue.writes, is_still_needed)) continue;

    const Command& first = program.cycle[writers.front()];
    const Command& last = program.cycle[writers.back()];
    const std::optional<TiedGradient> tied = with_gemm_last(first, last);
    if (writers.size() > 1 && !tied) continue;
    std::optional<Command> both =
        joined(tied ? tied->gemm : first, epilogue, *update, /*stores_product=*/false, least_pairs);
    if (!both) continue;
    if (tied) {
      rewriter.erase(first);
      rewriter.insert_before(last, tied->scatter);
    } else {
      program.tensors[gradient].role = Role::activation;
    }
    rewriter.replace(last, *std::move(both));
    rewriter.erase(command);
  }
}

}  // namespace stepcast::fusion
