#include "gui/views/module_rows.hpp"

#include "report/code_tree.hpp"

namespace stepcast {

void ModuleRows::follow(const Session& session) {
  constexpr Share least{0.003};
  constexpr std::size_t widest = 200;
  if (!session.has_changed_since(revision_)) return;
  const CodeNode root = code_tree(session.forecast_run());
  all_ = root.children.empty() ? TextRows{} : tree_rows(root, least, widest);
  list();
}

void ModuleRows::fold_or_unfold(std::size_t row) {
  if (row > 0 && folded_.erase(paths_[row]) == 0) folded_.insert(paths_[row]);
  list();
}

void ModuleRows::list() {
  const auto depth_of = [&](std::size_t row) {
    return row < all_.size()
               ? std::min(all_[row].front().find_first_not_of(' '), all_[row].front().size()) / 2
               : 0;
  };
  shown_.clear();
  paths_.clear();
  std::vector<std::string> way;  // the paths of the row's ancestors
  for (std::size_t row = 0; row < all_.size();) {
    const std::size_t depth = depth_of(row);
    way.resize(depth);
    way.push_back((way.empty() ? "" : way.back()) + all_[row].front());
    const bool is_folded = folded_.contains(way.back());
    const bool has_children = depth_of(row + 1) > depth;
    std::string& name = shown_.emplace_back(all_[row]).front();
    const char* mark = is_folded ? "+ " : "– ";
    if (row > 0)
      name.replace(0, 2 * depth, std::string(4 * (depth - 1), ' ') + (has_children ? mark : "   "));
    paths_.push_back(way.back());
    ++row;
    while (is_folded && depth_of(row) > depth) ++row;
  }
}

}  // namespace stepcast
