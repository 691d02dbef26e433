#pragma once

#include "report/json.hpp"
#include "report/table.hpp"
#include "sim/session/advice.hpp"

namespace stepcast {

// How every front end puts a Plan into words.

inline bool is_worth_making(const Advice& advice) { return advice.worth <= Worth::pays_together; }

// One change or setting in full: each paragraph has a label, such as "Evidence".
struct Explanation {
  struct Paragraph {
    std::string label;
    std::string text;
    bool is_code = false;
  };

  std::string title;
  std::vector<Paragraph> paragraphs;
};

// Each is empty where the plan has nothing of its kind.
std::string fit_finding(const Plan& plan);
Table ways_to_fit_table(const Plan& plan);
Table ranking_table(const Plan& plan);
Table settings_table(const Plan& plan);
std::vector<std::string> best_findings(const Plan& plan);

Explanation explanation_of(const Advice& advice, const Plan& plan);
// Of the way to fit that is taken, of each change that is worth making, and of each setting.
std::vector<Explanation> explanations_of(const Plan& plan);

std::string why_not(const Advice& advice, const Plan& plan);
// Such as "Cannot apply: pad, pinned."
std::string others_line(Worth worth, const Plan& plan);
constexpr std::string_view title_of(Worth worth) {
  return worth == Worth::buys_nothing ? "Saves no time" : "Cannot apply";
}

Json json_of(const Plan& plan);

}  // namespace stepcast
