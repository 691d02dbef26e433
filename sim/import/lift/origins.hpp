#pragma once

#include <unordered_map>

#include "sim/import/lift/lift.hpp"
#include "sim/import/trace.hpp"

namespace stepcast {

// What a command of this origin is called, before its number.
std::string_view label_of(const Origin& origin);

// Reads where a call came from off the scopes around it.
class OriginReader {
 public:
  // The origins point into `names`, which is a copy of the trace's. The modules' paths are added to
  // it.
  OriginReader(const Trace& trace, Names& names);

  // With no call, only its name is known. `name` is that of the kernel, or of the call itself.
  Origin origin_of(EventId call, NameId name) const;
  // Of the outermost scope that sets one.
  std::optional<Phase> phase_of(EventId call) const;

 private:
  struct NameFacts {
    std::optional<Phase> phase;
    const AtenOperator* aten{};   // found when an operator first has this name
    std::string_view short_name;  // likewise, for a kernel or a call
    bool is_own_python = false;
    bool is_compiled = false;
  };

  void add_place(ScopeId innermost, Origin& origin) const;

  const Trace& trace_;
  const Names& names_;
  std::unordered_map<ScopeId, NameId> modules_;  // the path of each module's scope
  std::unordered_map<ScopeId, NameId> annotations_;
  std::unordered_map<ScopeId, ScopeId> makers_;  // of each node of the backward pass
  mutable std::vector<NameFacts> of_name_;
};

}  // namespace stepcast
