#include <fmt/format.h>

#include "report/cluster_text.hpp"
#include "report/terminal/sections.hpp"
#include "report/terminal/text.hpp"

namespace stepcast {

void print_collectives(const std::vector<CollectiveGroup>& groups, bool all) {
  if (groups.empty()) return;
  table_of(collective_rows(groups), 'l').print();
  if (!all) return;
  for (const CollectiveGroup& group : groups)
    print_paragraph(fmt::format("The largest {} is {}.", name_of(group), terms_text(group)));
}

void print_stages(const PipelineForecast& pipeline) { table_of(stage_rows(pipeline), 'r').print(); }

void print_ranks(const RankAnalysis& ranks, bool all) {
  constexpr std::size_t most_listed = 16;
  std::vector<RankSummary> listed = ranks.ranks;
  if (!all && listed.size() > most_listed) {
    listed = largest_first(std::move(listed), &RankSummary::delay);
    listed.resize(most_listed);
  }
  table_of(rank_rows(listed), 'r').print();
  if (listed.size() < ranks.ranks.size())
    fmt::print("These are the latest; --all lists every rank.\n");
}

}  // namespace stepcast
