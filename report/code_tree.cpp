#include "report/code_tree.hpp"

#include <fmt/format.h>

#include <map>

#include "model/cost/tiled_gemm.hpp"
#include "model/ops/gemm.hpp"
#include "model/ops/generic.hpp"
#include "model/text/words.hpp"
#include "report/wording.hpp"

namespace stepcast {
namespace {

using NodeName = std::pair<CodeNode::Kind, std::string>;

// A node while the tree grows.
struct Branch {
  CodeNode node;
  std::map<NodeName, Branch> children;
};

void for_each_on_way(Branch& root, std::string_view module, std::string_view source,
                     std::string_view op, const auto& visit) {
  constexpr std::size_t deepest = 64;
  std::vector<NodeName> way;
  for (std::string& name : split(module, '.')) {
    if (!name.empty() && way.size() < deepest)
      way.emplace_back(CodeNode::Kind::module, std::move(name));
  }
  if (!source.empty()) way.emplace_back(CodeNode::Kind::line, source);
  way.emplace_back(CodeNode::Kind::op, op);
  Branch* branch = &root;
  visit(branch->node);
  for (const NodeName& name : way) {
    branch = &branch->children[name];
    visit(branch->node);
  }
}

Cause cause_of(const Op& op, Limiter limiter) {
  const auto pack = static_cast<std::int64_t>(widest_load / size_of(op.dtype));
  const auto* gemm = op.work.get_if<Gemm>();
  if (gemm != nullptr && op.dtype != DType::fp32 && limiter != Limiter::startup &&
      ((gemm->transpose_a ? gemm->m : gemm->k) % pack != 0 || gemm->n % pack != 0))
    return Cause::odd_width;
  return enum_cast<Cause>(enum_name(limiter)).value_or(Cause::startup);
}

void add_kernel(const KernelFacts& kernel, CodeNode& node) {
  node.time += kernel.time;
  if (kernel.phase == Phase::backward) node.backward += kernel.time;
  if (changes_layout(kernel.own_name)) {
    node.known += kernel.time;
    node.could_win += kernel.time;
    node.by_cause[Cause::layout] += kernel.time;
  } else if (kernel.cost && kernel.op) {
    const HardwareLimit limit = limit_of(*kernel.cost);
    node.known += kernel.time;
    node.flops += kernel.cost->flops * kernel.runs;
    const auto* totals = kernel.op->work.get_if<Generic>();
    node.traffic +=
        (totals != nullptr ? totals->read + totals->written : kernel.cost->hbm_traffic) *
        kernel.runs;
    node.could_win += std::max(kernel.time - limit.time * kernel.runs, Seconds{});
    node.by_cause[cause_of(*kernel.op, limit.limiter)] += kernel.time;
  }
}

// A module that only holds another shares its row.
CodeNode finished(const NodeName& name, Branch branch) {
  CodeNode node = std::move(branch.node);
  std::tie(node.kind, node.name) = name;
  for (auto& [own_name, child] : branch.children)
    node.children.push_back(finished(own_name, std::move(child)));
  node.children = largest_first(std::move(node.children), &CodeNode::time);
  if (node.name.empty() || node.children.size() != 1 ||
      node.children.front().kind != CodeNode::Kind::module)
    return node;
  CodeNode only = std::move(node.children.front());
  only.name = fmt::format("{}.{}", node.name, only.name);
  return only;
}

std::vector<std::string> row_of(const CodeNode& node, std::size_t depth, std::size_t widest) {
  std::string_view name = node.name;
  if (node.kind == CodeNode::Kind::line)
    name.remove_prefix(name.substr(0, name.find('(')).rfind('/') + 1);
  std::vector<std::string> row{shortened(std::string(2 * depth, ' ') + std::string(name), widest),
                               to_text(node.time),
                               node.memory.value > 0 ? to_text(node.memory) : ""};
  if (node.known.value == 0) return row;
  const Cause cause = node.by_cause.largest();
  const bool computes =
      node.flops.value > 0 && (cause == Cause::compute || cause == Cause::odd_width);
  append(
      row,
      {computes ? to_text(rate_of(node.flops, node.known))
                : to_text(rate_of(node.traffic, node.known)),
       percent(1 - node.could_win / node.known), to_text(node.could_win),
       std::string(word_for(cause, {"startup", "compute", "hbm", "l2", "odd width", "layout"}))});
  return row;
}

void add_rows(const CodeNode& node, const CodeNode& root, Share least, std::size_t depth,
              std::size_t widest, std::vector<std::vector<std::string>>& rows) {
  for (const CodeNode& child : node.children) {
    if (!is_listed(child, root, least)) continue;
    rows.push_back(row_of(child, depth, widest));
    add_rows(child, root, least, depth + 1, widest, rows);
  }
}

}  // namespace

CodeNode code_tree(const Report& report) {
  if (!report.names_code) return {};
  Branch root;
  for (const KernelFacts& kernel : report.kernels) {
    for_each_on_way(root, kernel.module, kernel.source, operator_of(kernel.name),
                    [&](CodeNode& node) { add_kernel(kernel, node); });
  }
  if (report.forecast) {
    for (const MemoryHolder& holder : report.forecast->alive_at_peak) {
      if (!holder.op.empty())
        for_each_on_way(root, holder.module, holder.source, holder.op,
                        [&](CodeNode& node) { node.memory += holder.size; });
    }
  }
  return finished({}, std::move(root));
}

std::vector<std::vector<std::string>> tree_rows(const CodeNode& root, Share least,
                                                std::size_t widest) {
  std::vector<std::vector<std::string>> rows{
      {"By module and line", "time", "memory", "rate", "of limit", "to win", "cause"}};
  add_rows(root, root, least, 1, widest, rows);
  return rows;
}

}  // namespace stepcast
