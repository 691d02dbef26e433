#pragma once

#include <functional>
#include <string>

#include "gui/look/box.hpp"
#include "model/text/quantity_text.hpp"

namespace stepcast {

// A line across the box that is lit between two shares of it, with a knob at the second.
void paint_track(Box box, float from, float knob, float radius);

// The values that a slider covers. Equal distances along it are equal ratios.
template <class Value>
struct SliderRange {
  Value least;
  Value most;
  Value marked;  // has a tick, and draws a nearby knob onto itself; a right click returns to it
};

enum class SliderMove { none, dragged, typed };

// Gives the number in base units, or throws an InputError.
using ReadValue = std::function<double(const std::string& text, const Location& at)>;
double read_number(const std::string& text, const Location& at);

// A drag rounds the value to three digits. A click on its text opens a field for any other.
SliderMove slider(const char* label, const std::string& value_text, double& value,
                  SliderRange<double> range, const ReadValue& read = read_number);

// Returns whether it changed the quantity.
template <class Unit>
bool slider(const char* label, Quantity<Unit>& quantity, SliderRange<Quantity<Unit>> range) {
  const auto read = [&](const std::string& text, const Location& at) {
    return parse_quantity<Quantity<Unit>>(text, "this", at).value;
  };
  return slider(label, to_text(quantity), quantity.value,
                {range.least.value, range.most.value, range.marked.value},
                read) != SliderMove::none;
}

}  // namespace stepcast
