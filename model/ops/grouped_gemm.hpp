#pragma once

#include <vector>

#include "model/ops/fused_gemm.hpp"

namespace stepcast {

// Several weights' gradients, each with its update, in one launch of FusedGemm's kernel. Each
// GEMM's last epilogue then runs beside the next one's first tiles, and small ones share a wave.
//   the reads of each in turn -> the writes of each in turn
struct GroupedGemm {
  std::vector<FusedGemm> members;

  bool operator==(const GroupedGemm&) const = default;
};

// Their tensor maps and pointers are the kernel's arguments, of which CUDA takes 32 KB.
constexpr int most_grouped_gemms = 64;

// Whether both are updates with nothing else in their epilogues, and differ in m and n alone.
bool can_be_grouped(const FusedGemm& first, const FusedGemm& second);

// A GroupedGemm's members, or a FusedGemm alone. Any other Op has none.
std::span<const FusedGemm> fused_gemms_of(const Op& op);

constexpr auto schema_of(const GroupedGemm& /*tag*/) {
  return Schema("grouped_gemm", Field{"members", &GroupedGemm::members});
}

bool is_sound(const GroupedGemm& work);
std::string text_of(const GroupedGemm& work);
Cost cost_of(const GroupedGemm& work, const Op& op, const Gpu& gpu, const Conditions& conditions);

}  // namespace stepcast
