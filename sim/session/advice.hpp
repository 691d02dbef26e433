#pragma once

#include <optional>
#include <vector>

#include "sim/session/alternatives.hpp"
#include "sim/session/subject.hpp"

namespace stepcast {

enum class Worth { pays, pays_together, buys_nothing, cannot_apply };

// What one remedy is worth.
struct Advice {
  const Remedy* remedy{};
  std::string_view code;  // the remedy's for training or for inference, as the job needs
  Worth worth{};
  Combination partners;  // without which it does not pay; otherwise none
  // These four are of adding it to its partners: with none, of the remedy alone.
  Effect effect;
  Saving saving;
  Seconds step;
  Bytes memory;
  std::optional<Seconds> adds_to_best;  // what the best combination would lose without it
};

struct Plan {
  Choices given;
  Forecast as_given;

  // If it does not fit. The first is then taken as made, since all advice must fit.
  std::vector<Alternative> ways_to_fit;
  Choices base;  // that the rest of the plan starts from
  Seconds base_step;
  Bytes base_memory;
  bool fits = true;  // with those

  std::vector<Advice> advice;  // by worth, and then by time saved

  Combination best;  // empty if nothing pays
  StepRange best_step;
  Saving best_saving;

  std::vector<Alternative> settings;  // that pay, each alone
};

// Takes the chosen changes as made, and forecasts the others: some tens of forecasts in all.
Plan advise(const Subject& subject, const Choices& choices, const SearchProgress& progress = {});

// What any forecast of it leaves out.
std::vector<std::string> notes_on(const Workload& workload);

}  // namespace stepcast
