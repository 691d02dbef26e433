#pragma once

#include <set>

#include "gui/state/session.hpp"
#include "report/cluster_text.hpp"

namespace stepcast {

// The tree of modules, lines and operators, as the rows that are unfolded.
class ModuleRows {
 public:
  void follow(const Session& session);
  // Under a row of headings. There are none if the input names neither modules nor lines.
  const TextRows& rows() const { return shown_; }
  // It stays so when the forecast changes.
  void fold_or_unfold(std::size_t row);

 private:
  void list();

  int revision_ = 0;
  TextRows all_;
  TextRows shown_;
  std::vector<std::string> paths_;  // of those shown
  std::set<std::string> folded_;
};

}  // namespace stepcast
