#include "sim/passes/stepcast/update_epilogues.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <span>

#include "model/ops/embedding.hpp"
#include "model/ops/grouped_gemm.hpp"
#include "model/ranges.hpp"
#include "model/workload/training_step.hpp"
#include "sim/passes/stepcast/tensor_uses.hpp"

namespace stepcast::fusion {
namespace {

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

// An update that its gradient's GEMM could take in.
struct Joinable {
  int begins{};  // the places in the cycle of the gradient's first writer, and of its last
  int ends{};
  const Command* update{};
  Command both;
  std::optional<Command> scatter;  // of a tied embedding, which goes before it

  const FusedGemm& work() const { return launch_of(both).op.work.get<FusedGemm>(); }
  std::int64_t pairs() const { return pairs_of_tiles(work().gemm); }
};

std::optional<Joinable> as_joinable(const Program& program, const TensorUses& uses, int place) {
  const Command& command = program.cycle[place];
  const auto* update = work_of<Update>(command);
  if (update == nullptr) return std::nullopt;
  const Launch& epilogue = launch_of(command);
  const TensorId gradient = epilogue.reads.front();
  const std::vector<int>& writers = uses.writers[gradient];
  // Each writer but the first reads it too.
  if (writers.empty() || writers.size() > 2 || uses.readers[gradient].size() != writers.size())
    return std::nullopt;
  const auto is_still_needed = [&](TensorId id) {
    return uses.is_read_between(id, writers.back(), place);
  };
  if (std::ranges::any_of(epilogue.writes, is_still_needed)) return std::nullopt;

  const Command& first = program.cycle[writers.front()];
  const std::optional<TiedGradient> tied = with_gemm_last(first, program.cycle[writers.back()]);
  if (writers.size() > 1 && !tied) return std::nullopt;
  std::optional<Command> both =
      with_epilogue(tied ? tied->gemm : first, epilogue, *update, /*stores_product=*/false);
  if (!both) return std::nullopt;
  return Joinable{writers.front(), writers.back(), &command, *std::move(both),
                  tied ? std::optional(tied->scatter) : std::nullopt};
}

// A group runs in its last member's place. It does not wait past a recomputed pass, since its
// operands would then take the memory that recomputation is there to save.
bool can_wait_for(const Joinable& next, std::span<const Joinable> group, const Program& program,
                  const TensorUses& uses) {
  const auto is_in_the_way = [](const Command& command) {
    return !is_launch(command) || command.name.find(recomputed_mark) != std::string::npos;
  };
  const auto keeps_its_operands = [&](const Joinable& member) {
    return uses.last_writer(launch_of(member.both).reads, next.ends) < member.ends;
  };
  return can_be_grouped(group.back().work(), next.work()) &&
         std::none_of(&program.cycle[group.back().ends], &program.cycle[next.ends],
                      is_in_the_way) &&
         std::ranges::all_of(group, keeps_its_operands);
}

// A longer group would hold more operands, and gain little: this one's last epilogue is a small
// part of it, and its last wave leaves few SMs idle.
bool is_complete(std::span<const Joinable> group) {
  constexpr std::int64_t wave = 132 / 2;  // pairs, on an H100 SXM or an H200
  constexpr std::int64_t least_waves = 8;
  const std::int64_t pairs = sum_of(group, &Joinable::pairs);
  const std::int64_t waves = divide_up(pairs, wave);
  return std::ssize(group) == most_grouped_gemms ||
         (waves >= least_waves && real(pairs) >= 0.96 * real(waves * wave));
}

Command as_one_kernel(std::span<const Joinable> group, int number) {
  Command command = group.back().both;
  if (group.size() == 1) return command;
  command.name = fmt::format("group.{}/backward.weight.fused", number);
  Launch& all = launch_of(command);
  all.op.work = GroupedGemm{mapped(group, &Joinable::work)};
  all.reads.clear();
  all.writes.clear();
  for (const Joinable& member : group) {
    append(all.reads, launch_of(member.both).reads);
    append(all.writes, launch_of(member.both).writes);
  }
  return command;
}

void join(std::span<const Joinable> group, int number, Rewriter& rewriter) {
  Program& program = rewriter.program();
  for (const Joinable& member : group) {
    if (member.scatter) {
      rewriter.insert_before(program.cycle[member.ends], *member.scatter);
    } else {
      program.tensors[launch_of(*member.update).reads.front()].role = Role::activation;
    }
    rewriter.erase(program.cycle[member.begins]);
    rewriter.erase(program.cycle[member.ends]);
    rewriter.erase(*member.update);
  }
  rewriter.insert_before(program.cycle[group.back().ends], as_one_kernel(group, number));
}

}  // namespace

void update_in_gemms(Rewriter& rewriter, LeastUpdates least) {
  const Program& program = rewriter.program();
  const TensorUses uses(program);
  std::vector<Joinable> all;
  for (int place = 0; place < std::ssize(program.cycle); ++place) {
    std::optional<Joinable> found = as_joinable(program, uses, place);
    if (found && std::min(found->work().gemm.m, found->work().gemm.n) >= least.side)
      all.push_back(*std::move(found));
  }
  std::ranges::sort(all, {}, &Joinable::ends);

  int groups = 0;
  for (std::span<const Joinable> rest = all; !rest.empty();) {
    std::span<const Joinable> group = rest.first(1);
    while (group.size() < rest.size() && !is_complete(group) &&
           can_wait_for(rest[group.size()], group, program, uses))
      group = rest.first(group.size() + 1);
    if (sum_of(group, &Joinable::pairs) >= least.pairs) join(group, groups++, rewriter);
    rest = rest.subspan(group.size());
  }
}

}  // namespace stepcast::fusion
