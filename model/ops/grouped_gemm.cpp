#include "model/ops/grouped_gemm.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/op.hpp"
#include "model/ranges.hpp"

namespace stepcast {

bool can_be_grouped(const FusedGemm& first, const FusedGemm& second) {
  const auto is_plain_update = [](const FusedGemm& work) {
    return std::holds_alternative<Update>(work.epilogue) && !work.gemm.adds;
  };
  const auto without_sizes = [](FusedGemm work) {
    work.gemm.m = work.gemm.n = std::get<Update>(work.epilogue).elements = 0;
    return work;
  };
  return is_plain_update(first) && is_plain_update(second) &&
         without_sizes(first) == without_sizes(second);
}

std::span<const FusedGemm> fused_gemms_of(const Op& op) {
  if (const auto* group = op.work.get_if<GroupedGemm>()) return group->members;
  const auto* alone = op.work.get_if<FusedGemm>();
  return {alone, alone != nullptr ? 1U : 0U};
}

bool is_sound(const GroupedGemm& work) {
  return !work.members.empty() && std::ssize(work.members) <= most_grouped_gemms &&
         std::ranges::all_of(work.members, [&](const FusedGemm& member) {
           return is_sound(member) && can_be_grouped(member, work.members.front());
         });
}

std::string text_of(const GroupedGemm& work) {
  const FusedGemm& first = work.members.front();
  const auto elements = [](const FusedGemm& member) { return member.gemm.m * member.gemm.n; };
  return fmt::format("gemm+{} {}×{} in {} tensors",
                     enum_name(std::get<Update>(first.epilogue).optimizer),
                     sum_of(work.members, elements), first.gemm.k, work.members.size());
}

}  // namespace stepcast
