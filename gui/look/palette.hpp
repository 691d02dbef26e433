#pragma once

#include <imgui.h>

#include "sim/analysis/gaps.hpp"

namespace stepcast {

using Colour = ImU32;

constexpr Colour rgb(unsigned hex) {
  return IM_COL32(hex >> 16U, (hex >> 8U) & 255U, hex & 255U, 255);
}

constexpr Colour faded(Colour colour, float opacity) {
  return (colour & ~IM_COL32_A_MASK) | (static_cast<Colour>(255 * opacity) << IM_COL32_A_SHIFT);
}

struct Palette {
  Colour backdrop;
  Colour card;
  Colour control;
  Colour control_hovered;
  Colour rule;
  Colour text;
  Colour quiet_text;
  Colour ink;  // of text on one of the hues

  // Okabe and Ito's hues, which stay apart under the common kinds of colour blindness, adjusted
  // to the ground. Computing is cool, and what holds it up is warm.
  Colour sky;
  Colour blue;
  Colour green;
  Colour yellow;
  Colour orange;
  Colour vermilion;
  Colour purple;
  Colour pearl;
  Colour sand;
  Colour grey;

  // These are legible as text on a card.
  Colour accent;
  Colour gain;
  Colour warning;
};

enum class Shade { dark, light };

const Palette& palette_of(Shade shade);
// That of the current Theme.
const Palette& palette();

// A colour and the word for it in a legend. A gap is hatched in the colour of what caused it.
struct Swatch {
  Colour colour{};
  std::string_view label;
  bool hatched = false;

  bool operator==(const Swatch&) const = default;
};

Swatch swatch_of(const Event& event);
Swatch swatch_of(Phase phase);  // of a kernel
Swatch swatch_of(Part part);

}  // namespace stepcast
