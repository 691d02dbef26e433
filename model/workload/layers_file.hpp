#pragma once

#include <string>
#include <vector>

#include "model/text/document.hpp"
#include "model/workload/workload.hpp"

namespace stepcast {

// In all the steps between two reads of the loss. Far above real use, and low enough that no size
// or count overflows.
constexpr std::int64_t most_layers = 100'000;
constexpr std::int64_t longest_sequence = 1 << 20;

// What the layers read so far add up to, and what they must suit.
struct LayerTally {
  std::int64_t width{};  // none while the input is still tokens
  std::int64_t layers{};
  std::int64_t vocabulary{};
  std::int64_t embedding_width{};
  const Node* sequence = nullptr;
};

// Checks that the shapes chain, starting from the tally's width.
std::vector<Layer> read_layers(const Node& list, LayerTally& tally);

std::string write_layers(const std::vector<Layer>& layers);

}  // namespace stepcast
