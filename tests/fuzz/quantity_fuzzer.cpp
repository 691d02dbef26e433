#include <cmath>

#include "model/text/quantity_text.hpp"
#include "tests/fuzz/fuzzer.hpp"

namespace stepcast {
namespace {

// What is read is a sound amount, and reads the same once it is written.
template <class Q>
void try_as(const std::string& text) {
  Q amount;
  try {
    amount = parse_quantity<Q>(text, "amount", {});
  } catch (const InputError&) {
    return;
  }
  require(std::isfinite(amount.value) && !std::signbit(amount.value));
  require(!to_text(amount).empty());
  if (amount.value < 1e-100 || amount.value > 1e100) return;
  const Q again = parse_quantity<Q>(to_file_text(amount), "amount", {});
  require(std::abs(again / amount - 1) < 1e-12);
}

}  // namespace

void try_input(const std::string& bytes) {
  try_as<Seconds>(bytes);
  try_as<Bytes>(bytes);
  try_as<Flops>(bytes);
  try_as<Bandwidth>(bytes);
  try_as<FlopRate>(bytes);
  try_as<Frequency>(bytes);
  try_as<Share>(bytes);
}

}  // namespace stepcast
