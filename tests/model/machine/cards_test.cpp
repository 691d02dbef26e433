#include "model/machine/cards.hpp"

#include <catch2/catch_test_macros.hpp>

namespace stepcast {
namespace {

TEST_CASE("a card's preset goes by whole words of its name") {
  CHECK(preset_named_like("NVIDIA A100 80GB PCIe") == "a100-pcie");
  CHECK(preset_named_like("NVIDIA L40S") == "l40s");
  CHECK(preset_named_like("NVIDIA L40").empty());
  CHECK(preset_named_like("NVIDIA GeForce RTX 4090") == "rtx4090");
}

TEST_CASE("a GeForce of the Blackwell years has Ada's kind of SM") {
  CHECK(architecture_of(10, 0) == Architecture::blackwell);
  CHECK(architecture_of(12, 0) == Architecture::ada);
  CHECK(architecture_of(8, 6) == Architecture::ampere);
}

}  // namespace
}  // namespace stepcast
