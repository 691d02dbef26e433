#include <fmt/format.h>

#include <algorithm>

#include "model/text/quantity_text.hpp"
#include "sim/lift/operators.hpp"
#include "sim/rewrite/lifted/kernel_times.hpp"
#include "sim/rewrite/lifted/rewrites.hpp"

namespace stepcast {
namespace {

double K(const char* n, double d) { const char* v = std::getenv(n); return v ? std::atof(v) : d; }

// Launches that become one kernel, by their places in the cycle.
struct Group {
  std::vector<std::size_t> launches;
  double elements{};
  int normalisation = none;  // the invocation of the one that it may hold
};

bool can_fuse(const Command& command, const Origin& origin) {
  const bool streams = origin.family == Family::pointwise || origin.family == Family::reduction ||
                       origin.family == Family::normalisation;
  return is_launch(command) && streams && origin.from_shapes && command.phase != Phase::optimizer;
}

// A trace does not say which tensor an operand is. So between two products, kernels over as many
// elements are taken to feed each other.
std::vector<Group> groups_of(const Job& job) {
  std::vector<Group> groups;
  std::map<double, std::size_t> open;  // by elements
  const std::vector<Command>& cycle = job.program.cycle;
  for (std::size_t i = 0; i < cycle.size(); i += 1 + nodes_after(cycle[i])) {
    const Origin& origin = job.origin_of(cycle[i]);
    if (!can_fuse(cycle[i], origin)) {
      const bool passes = is_launch(cycle[i]) && (origin.family == Family::helper || mentions(origin.op, {"loss"}));
      if (!passes) open.clear();
      continue;
    }
    const bool normalises = origin.family == Family::normalisation;
    auto found = open.find(origin.elements);
    const int held = found != open.end() ? groups[found->second].normalisation : none;
    if (found == open.end() || (normalises && held != none && held != origin.invocation)) {
      found = open.insert_or_assign(origin.elements, groups.size()).first;
      groups.push_back({.elements = origin.elements});
    }
    groups[found->second].launches.push_back(i);
    if (normalises) groups[found->second].normalisation = origin.invocation;
  }
  return groups;
}

// The fused kernel reads what its first operator reads, and a few of the others' second operands.
// It writes the last result, and a sum that a normalisation goes on from, which is a residual.
Generic traffic_when_fused(const Group& group, const Job& job) {
  const std::vector<Command>& cycle = job.program.cycle;
  const Origin* previous = nullptr;
  double read = 0;  // in bytes for each element
  double written = 0;
  double extra_inputs = 0;
  double narrowest = 8;
  bool normalised = false;
  double residual = 0;
  for (const std::size_t i : group.launches) {
    const Origin& origin = job.origin_of(cycle[i]);
    if (previous != nullptr && previous->invocation == origin.invocation && origin.invocation != none) continue;
    const bool adds = bare_name(origin.op) == "add";
    if (previous == nullptr) {
      read = origin.large_inputs * origin.input_bytes;
    } else if (!(adds && normalised && cycle[i].phase == Phase::forward && origin.op == "aten::add")) {  // a skip over the group
      extra_inputs += std::max(origin.large_inputs - 1, 0) * origin.element_bytes;
    }
    if (origin.family == Family::normalisation) {
      normalised = true;
      if (previous != nullptr && bare_name(previous->op) == "add") residual = previous->element_bytes;
    }
    if (adds && normalised && cycle[i].phase == Phase::backward) residual = origin.element_bytes;
    if (origin.family != Family::reduction) written = origin.element_bytes;
    narrowest = std::min({narrowest, origin.element_bytes, origin.input_bytes});
    previous = &origin;
  }
  read += std::min(extra_inputs, K("EXTRA", 8));
  const bool two_passes = std::ranges::any_of(group.launches, [&](std::size_t i) {
    return mentions(job.origin_of(cycle[i]).op, {"batch_norm"});
  });
  if (two_passes) read *= K("BN", 1.8);
  return {.read = {read * group.elements}, .written = {(std::min(written, narrowest) + residual) * group.elements}};
}

void fuse(const Group& group, std::vector<bool>& gone, ChangedJob& changed) {
  std::vector<Command>& cycle = changed.job.program.cycle;
  const Generic traffic = traffic_when_fused(group, changed.job);
  const Coster cost(changed.machine.gpu);
  Seconds apart;
  for (const std::size_t i : group.launches) {
    apart += time_of(cycle[i]);
    gone[i] = i != group.launches.front();
    if (gone[i]) changed.retime(cycle[i], {}, 0);
  }
  const Seconds time = std::min(apart, cost.of_traffic(traffic.read, traffic.written) * K("EFF", 1.15) + microseconds(K("FIX", 0.5)));
  Command& fused = cycle[group.launches.front()];
  changed.retime(fused, time, 0);
  changed.kernel_doubt += time * 0.25;
  fused.name.replace(0, operator_of(fused.name).size(), compiled_operator);
  launch_of(fused).op.work = traffic;
  launch_of(fused).kind = Launch::Kind::kernel;
  changed.job.origins[fused.origin].family = Family::compiled;
}

}  // namespace

Effect compile(ChangedJob& changed) {
  Job& job = changed.job;
  if (!has_shapes(job)) return {Change::fuse, false, std::string(how_to_record_shapes)};
  if (std::ranges::count(job.origins, Family::compiled, &Origin::family) > 0)
    return {Change::fuse, false, "The job runs under torch.compile already."};
  std::vector<Group> groups = groups_of(job);
  if (std::ranges::all_of(groups, [](const Group& group) { return group.launches.size() == 1; }))
    return {Change::fuse, false, "No elementwise kernel or normalisation follows another of its size."};

  Tally fused;
  std::vector<bool> gone(job.program.cycle.size());
  for (const Group& group : groups) {
    for (const std::size_t i : group.launches) fused.add(job.origin_of(job.program.cycle[i]), time_of(job.program.cycle[i]));
    fuse(group, gone, changed);
  }
  remove_marked(gone, job.program);
  // The compiled code still calls each kernel and each product from Python.
  for (Command& command : job.program.cycle) {
    if (!is_launch(command) || command.phase == Phase::optimizer) continue;
    command.dispatch = command.dispatch * K("HOST", 1);
    changed.host_doubt += to_seconds(command.dispatch) * 0.15;
  }
  return {Change::fuse, true,
          fmt::format("{} that take {} become {}: {}. The products stay, and so does the CPU time of each launch that remains.",
                      count_of(fused.count(), "kernel"), to_text(fused.time()), groups.size(), fused.largest())};
}

}  // namespace stepcast
