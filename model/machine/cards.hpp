#pragma once

// What can be told of a card from what a driver or a trace says of it.

#include <string>
#include <string_view>

#include "model/machine/gpu.hpp"

namespace stepcast {

// The longest preset whose words are all in the card's name. Empty if there is none.
std::string preset_named_like(std::string_view card);

// From its compute capability. An unknown one is taken for Hopper's.
Architecture architecture_of(int major, int minor);

}  // namespace stepcast
