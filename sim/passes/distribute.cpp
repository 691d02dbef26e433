#include "sim/passes/distribute.hpp"

#include <fmt/format.h>

#include "model/ops/gemm.hpp"
#include "model/ops/generic.hpp"
#include "sim/ir/model_sizes.hpp"

namespace stepcast {
namespace {

using Kind = Collective::Kind;

// Gradients that go together. Places are in the cycle.
struct Bucket {
  double elements{};
  Bytes size;
  int tensors{};
  std::size_t ready{};  // the first launch after its last gradient
};

struct BackwardPass {
  std::vector<Gradient> gradients;
  std::size_t forward{};  // where its forward pass starts
  std::size_t start{};
  std::size_t end{};
  bool is_synced = true;  // false if the next one adds to the same gradients
};

class Distributor {
 public:
  Distributor(Rewriter& rewriter, const Parallel& parallel, const DataGroups& groups)
      : rewriter_(rewriter),
        program_(rewriter.program()),
        cycle_(program_.cycle),
        parallel_(parallel),
        groups_(groups) {
    for (std::size_t place = 0; place < cycle_.size(); ++place) {
      if (is_launch(cycle_[place]) && program_.origin_of(cycle_[place]).invocation != no_id)
        launches_.push_back(place);
    }
  }

  Bytes distribute() {
    const std::vector<BackwardPass> passes = backward_passes();
    Bytes weights;
    Bytes buffers;
    for (const BackwardPass& pass : passes) {
      if (pass.is_synced) weights += sum_of(pass.gradients, &Gradient::size);
      buffers = std::max(buffers, parallel_.is_fully_sharded() ? shard(pass) : reduce(pass));
    }
    const double share = 1 / real(groups_.shards.ranks);
    if (share < 1) shrink_update(share, weights);
    const int copies = state_copies(program_) + (parallel_.is_fully_sharded() ? 1 : 0);
    return buffers - weights * (copies * (1 - share));
  }

 private:
  // With none after it, the last launch.
  std::size_t launch_after(int invocation) const {
    const auto later = std::ranges::partition_point(launches_, [&](std::size_t place) {
      return program_.origin_of(cycle_[place]).invocation < invocation;
    });
    return later != launches_.end() ? *later : launches_.back();
  }

  bool multiplies_forward(std::size_t place) const {
    return cycle_[place].phase == Phase::forward &&
           program_.origin_of(cycle_[place]).family == KernelFamily::gemm;
  }

  std::vector<BackwardPass> backward_passes() const {
    std::vector<BackwardPass> passes;
    std::size_t place = 0;
    for (const Gradient& gradient : program_.gradients) {
      const std::size_t ready = launch_after(gradient.invocation);
      for (; place < ready; ++place) {
        const bool follows_gradients = passes.empty() || !passes.back().gradients.empty();
        if (follows_gradients && multiplies_forward(place))
          passes.push_back({.forward = place, .start = place});
        if (!passes.empty() && multiplies_forward(place)) passes.back().start = place;
      }
      if (passes.empty())
        passes.push_back({.forward = launches_.front(), .start = launches_.front()});
      passes.back().gradients.push_back(gradient);
      passes.back().end = ready;
    }
    for (std::size_t i = 0; i + 1 < passes.size(); ++i) {
      const auto between = std::span(cycle_).first(passes[i + 1].forward).subspan(passes[i].end);
      passes[i].is_synced = contains(between, Phase::optimizer, &Command::phase) ||
                            !std::ranges::equal(passes[i].gradients, passes[i + 1].gradients, {},
                                                &Gradient::elements, &Gradient::elements);
    }
    return passes;
  }

  std::vector<Bucket> buckets_of(const BackwardPass& pass, Bytes first, Bytes full) const {
    std::vector<Bucket> buckets(1);
    for (const Gradient& gradient : pass.gradients) {
      if (buckets.back().size >= (buckets.size() == 1 ? first : full)) buckets.emplace_back();
      Bucket& bucket = buckets.back();
      bucket = {bucket.elements + gradient.elements, bucket.size + gradient.size(),
                bucket.tensors + 1, launch_after(gradient.invocation)};
    }
    return buckets;
  }

  // DDP copies the gradients into its buckets, and back once they are all reduced.
  Bytes reduce(const BackwardPass& pass) {
    if (!pass.is_synced) return {};
    const RankGroup& all = groups_.shards.ranks > 1 ? groups_.shards : groups_.replicas;
    const std::vector<Bucket> buckets = buckets_of(
        pass, parallel_.bucket.value_or(first_ddp_bucket), parallel_.bucket.value_or(ddp_bucket));
    CudaEventId last{};
    for (const Bucket& bucket : buckets) {
      const std::size_t place = parallel_.overlap ? bucket.ready : pass.end;
      copy(place, "copy into bucket", bucket.size, bucket.tensors);
      last = launch(place, all.of(Kind::all_reduce, bucket.size));
    }
    wait(pass.end, last);
    for (const Bucket& bucket : buckets)
      copy(pass.end, "copy from bucket", bucket.size, bucket.tensors);
    return sum_of(buckets, &Bucket::size);
  }

  // A trace does not say which modules FSDP would wrap, so the weights make so many even units.
  // Each is needed as far into the forward pass as its gradients are from the backward pass's end.
  Bytes shard(const BackwardPass& pass) {
    constexpr double usual_units = 24;
    const Bytes all = sum_of(pass.gradients, &Gradient::size);
    const Bytes full = std::max(all / usual_units, first_ddp_bucket);
    std::vector<Bucket> units = buckets_of(pass, full, full);
    for (Bucket& unit : units) unit.size = std::min(unit.size, computed_in(pass) * unit.elements);

    std::vector<std::size_t> starts{launch_at(pass.start + 1)};
    for (const Bucket& unit : std::span(units).first(units.size() - 1))
      starts.push_back(std::max(unit.ready, starts.back()));
    std::vector<std::pair<std::size_t, Bucket>> uses;
    for (std::size_t i = units.size(); i-- > 0;) {
      const double along = real(pass.end - std::min(units[i].ready, pass.end)) /
                           real(std::max<std::size_t>(pass.end - pass.start, 1));
      uses.emplace_back(
          launch_at(pass.forward + std::llround(along * real(pass.start - pass.forward))),
          units[i]);
    }
    const bool gathers_again = parallel_.sharding != Sharding::zero2;
    for (std::size_t i = 1; gathers_again && i < units.size(); ++i)
      uses.emplace_back(starts[i], units[i]);
    gather(uses);

    CudaEventId last{};
    for (const Bucket& unit : units) {
      copy(unit.ready, "reduce-scatter copy-in", unit.size, 1);
      last = launch(unit.ready, groups_.shards.of(Kind::reduce_scatter, unit.size));
      if (pass.is_synced && groups_.replicas.ranks > 1)
        last = launch(unit.ready,
                      groups_.replicas.of(Kind::all_reduce, unit.size / real(groups_.shards.ranks)),
                      last);
      if (!parallel_.overlap) wait(unit.ready, last);
    }
    wait(pass.end, last);
    const Bytes largest = std::ranges::max(units, {}, &Bucket::size).size;
    return largest * 3 + (gathers_again ? Bytes{} : sum_of(units, &Bucket::size));
  }

  // Each unit's weights are fetched while the one before it computes.
  void gather(const std::vector<std::pair<std::size_t, Bucket>>& uses) {
    std::optional<CudaEventId> fetched;
    const auto fetch = [&](std::size_t place, const Bucket& unit) {
      return launch(place, groups_.shards.of(Kind::all_gather, unit.size));
    };
    for (std::size_t i = 0; i < uses.size(); ++i) {
      const auto& [place, unit] = uses[i];
      wait(place, fetched ? *fetched : fetch(place, unit));
      copy(place, "all-gather copy-out", unit.size, 1);
      if (parallel_.overlap && i + 1 < uses.size()) fetched = fetch(place, uses[i + 1].second);
    }
  }

  // The size of an element of the pass's GEMMs, which FSDP's mixed precision would send.
  Bytes computed_in(const BackwardPass& pass) const {
    const Op& op = launch_of(cycle_[launch_at(pass.start)]).op;
    return std::max(size_of(op.dtype), size_of(DType::bf16));
  }

  std::size_t launch_at(std::size_t place) const {
    const auto found = std::ranges::lower_bound(launches_, place);
    return found != launches_.end() ? *found : launches_.back();
  }

  // Under zero1, the ranks then fetch each other's new weights.
  void shrink_update(double share, Bytes weights) {
    std::optional<std::size_t> last;
    for (const std::size_t place : launches_) {
      if (cycle_[place].phase != Phase::optimizer) continue;
      launch_of(cycle_[place]).speed /= share;
      last = place;
    }
    if (!last || parallel_.is_fully_sharded()) return;
    is_after_ = true;
    wait(*last, launch(*last, groups_.shards.of(Kind::all_gather, weights)));
  }

  // Beside the launch at that place, on its thread.
  void insert(std::size_t place, std::string_view name, Command::Action action,
              Nanoseconds dispatch = {}, KernelFamily family = KernelFamily::other) {
    const Command& beside = cycle_[place];
    Command command{fmt::format("{}#n{}", name, added_++),
                    family == KernelFamily::collective ? Phase::communication : beside.phase,
                    std::move(action),
                    dispatch,
                    beside.thread,
                    beside.step};
    if (is_launch(command))
      give_origin(program_, command,
                  {.name = name,
                   .short_name = name,
                   .moment = program_.origin_of(beside).moment,
                   .family = family,
                   .grows_with_batch = false});
    is_after_ ? rewriter_.insert_after(beside, std::move(command))
              : rewriter_.insert_before(beside, std::move(command));
  }

  StreamId stream_at(std::size_t place) const { return launch_of(cycle_[place]).stream; }

  // One kernel stands for a launch on each tensor.
  void copy(std::size_t place, std::string_view name, Bytes size, int launches) {
    constexpr Nanoseconds of_operator{7'500};
    const Op op{Generic{.read = size, .written = size}, DType::fp32, Implementation::pytorch};
    insert(place, name, Launch{.op = op, .stream = stream_at(place)}, of_operator * launches);
  }

  // Once the launches before that place have run, or else `after` has. Returns the event at its
  // end.
  CudaEventId launch(std::size_t place, const Collective& work,
                     std::optional<CudaEventId> after = {}) {
    constexpr Nanoseconds of_call{35'000};
    constexpr auto kernels = names("nccl_all_reduce", "nccl_all_gather", "nccl_reduce_scatter");
    const std::string name =
        fmt::format("data × {}{}", work.ranks, work.stride > 1 ? " nodes" : "");
    const auto stream =
        static_cast<StreamId>(std::ranges::find(program_.streams, name) - program_.streams.begin());
    if (stream == std::ssize(program_.streams)) program_.streams.push_back(name);
    if (!after)
      insert(place, "event",
             Record{after.emplace(add_cuda_event(program_, "ready")), stream_at(place)});
    insert(place, "wait for another stream", Wait{*after, stream});
    insert(place, kernels.at(static_cast<std::size_t>(work.kind)),
           Launch{.op = {work}, .stream = stream}, of_call, KernelFamily::collective);
    const CudaEventId done = add_cuda_event(program_, "collective done");
    insert(place, "event", Record{done, stream});
    return done;
  }

  void wait(std::size_t place, CudaEventId event) {
    insert(place, "wait for another stream", Wait{event, stream_at(place)});
  }

  Rewriter& rewriter_;
  Program& program_;
  std::vector<Command>& cycle_;
  const Parallel& parallel_;
  const DataGroups& groups_;
  std::vector<std::size_t> launches_;  // that an operator made
  int added_ = 0;
  bool is_after_ = false;  // commands go after their place, not before it
};

}  // namespace

Bytes distribute(Rewriter& rewriter, const Parallel& parallel, const DataGroups& groups) {
  return Distributor(rewriter, parallel, groups).distribute();
}

int resize_world(Rewriter& rewriter, int from, int to) {
  int resized = 0;
  for (Command& command : flattened(rewriter.program().cycle)) {
    const auto* work = work_of<Collective>(command);
    if (work == nullptr || work->ranks != from || work->kind == Kind::send_receive) continue;
    Collective wider = *work;
    wider.ranks = to;
    Rewriter::change_op(launch_of(command), {wider});
    ++resized;
  }
  return resized;
}

int merge_buckets(Rewriter& rewriter, Bytes bucket) {
  std::vector<Command*> waiting;
  Bytes size;
  int erased = 0;
  const auto reduce_together = [&] {
    if (waiting.size() > 1) {
      Launch& last = launch_of(*waiting.back());
      Collective all = last.op.work.get<Collective>();
      all.bytes = size;
      Rewriter::change_op(last, {all});
      for (const Command* command : std::span(waiting).first(waiting.size() - 1))
        rewriter.erase(*command);
      erased += static_cast<int>(waiting.size()) - 1;
    }
    waiting.clear();
    size = {};
  };

  bool is_in_backward = false;
  for (Command& command : rewriter.program().cycle) {
    const auto* work = work_of<Collective>(command);
    if (is_launch(command) && work == nullptr) is_in_backward = command.phase == Phase::backward;
    if (!is_in_backward || size >= bucket) reduce_together();
    if (work == nullptr || work->kind != Kind::all_reduce || !is_in_backward) continue;
    waiting.push_back(&command);
    size += work->bytes;
  }
  reduce_together();
  return erased;
}

void slow_kernels(Program& program, double factor) {
  for (Command& command : flattened(program.cycle)) {
    if (is_kernel(command) && command.phase != Phase::communication &&
        command.phase != Phase::bubble)
      launch_of(command).speed /= factor;
  }
}

}  // namespace stepcast
