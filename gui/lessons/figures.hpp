#pragma once

#include <map>
#include <string>

#include "gui/lessons/amount.hpp"
#include "gui/state/run.hpp"

namespace stepcast {

// All that a lesson's text and claims may quote, by names such as "before.step".
using Figures = std::map<std::string, Amount, std::less<>>;

// These put a scenario's figures under its name, in place of any that it had.
void add_predicted(Figures& figures, const std::string& name, const Forecast& forecast,
                   const Run& run);
void add_measured(Figures& figures, const std::string& name, const Run& run);

// Throws an InputError that offers what could follow the part of the name that is right.
Amount figure_named(const Figures& figures, std::string_view name, const Location& at);

}  // namespace stepcast
