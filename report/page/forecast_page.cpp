#include "report/page/forecast_page.hpp"

#include <fmt/format.h>

#include <ranges>

#include "report/cluster_text.hpp"
#include "report/forecast_text.hpp"
#include "report/page/charts.hpp"
#include "report/terminal/text.hpp"
#include "report/wording.hpp"

namespace stepcast {
namespace {

constexpr std::size_t rows_on_page = 20;

template <class Enum, class Amount>
std::vector<double> lengths_of(const EnumMap<Enum, Amount>& parts) {
  std::vector<double> lengths = mapped(parts.values, &Amount::value);
  std::erase(lengths, 0);
  return lengths;
}

void add_changes(const Report& forecast, Page& page) {
  if (forecast.effects.empty()) return;
  page.begin_section("What if");
  page.add_text(what_if_findings(forecast));
  page.add_text(mapped(forecast.effects, [](const Effect& effect) {
    return fmt::format("{}: {}{}", enum_name(effect.change),
                       effect.applies() ? "" : "Does not apply. ", evidence_text(effect));
  }));
}

void add_advice(const Plan& plan, Page& page) {
  page.begin_section("Advice");
  page.add_text({fit_finding(plan)});
  page.add_table(ways_to_fit_table(plan));
  if (!plan.fits) return;
  page.add_table(ranking_table(plan),
                 mapped(plan.advice | std::views::take_while(is_worth_making),
                        [](const Advice& advice) { return advice.saving.time.value; }));
  page.add_text(best_findings(plan));
  page.add_table(settings_table(plan));
  for (const Explanation& each : explanations_of(plan)) page.add_explanation(each);
  page.add_text({others_line(Worth::buys_nothing, plan), others_line(Worth::cannot_apply, plan)});
}

void add_step(const Report& forecast, const Report* reference, Page& page) {
  page.begin_section("Timeline");
  std::vector<const Report*> runs{&forecast, reference};
  std::erase(runs, nullptr);
  page.add_chart(timeline_chart(runs));
  if (reference != nullptr) page.add_text({reference->note});
  if (forecast.breakdown)
    page.add_table(step_parts_table(*forecast.breakdown), lengths_of(forecast.breakdown->parts));
  if (forecast.critical_path) page.add_table(critical_path_table(*forecast.critical_path));
  if (!forecast.collectives.empty())
    page.add_table(table_of(collective_rows(forecast.collectives), 'l'));
  if (const std::optional<RankAnalysis>& ranks = forecast.forecast->ranks)
    page.add_table(table_of(rank_rows(ranks->ranks), 'r'));
}

void add_memory(const Report& forecast, Page& page) {
  const std::vector<MemoryHolder>& holders = forecast.forecast->alive_at_peak;
  if (holders.empty() && !forecast.memory) return;
  page.begin_section("Memory");
  page.add_chart(memory_chart(forecast));
  if (forecast.memory_fit) page.add_text({describe(*forecast.memory_fit)});
  if (forecast.memory)
    page.add_table(memory_parts_table(*forecast.memory), lengths_of(forecast.memory->parts));
  if (!holders.empty())
    page.add_table(holders_table(holders, rows_on_page),
                   mapped(holders, [](const auto& holder) { return holder.size.value; }));
}

}  // namespace

Page page_of(const std::string& title, const Report& forecast, const Plan* plan,
             const Report* reference) {
  Page page(title, findings_of(forecast), heading_of(forecast));
  add_changes(forecast, page);
  if (plan != nullptr) add_advice(*plan, page);
  add_step(forecast, reference, page);
  if (const CodeNode tree = code_tree(forecast); !tree.children.empty()) {
    page.begin_section("Modules and lines");
    page.add_text({std::string(how_to_read_tree)});
    page.add_tree(tree);
  }
  add_memory(forecast, page);

  page.begin_section("Kernels");
  page.add_chart(roofline_chart(forecast));
  page.add_table(forecast.is_of_trace ? operators_table(forecast, rows_on_page, false)
                                      : largest_kernels_table(forecast.kernels, rows_on_page));
  page.begin_section("Notes");
  page.add_text(cautions_of(forecast));
  return page;
}

}  // namespace stepcast
