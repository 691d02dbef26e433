#pragma once

#include "gui/state/session.hpp"

namespace stepcast {

// A key of --set that has a field, or a list, on the what-if panel's Job page.
struct JobKey {
  std::string key;
  std::string value;                      // as it is now; empty if it has none
  std::vector<std::string_view> options;  // none, if a value is typed
};

// Those that the input has: of its training, of its machine, and then of a config's model.
std::vector<JobKey> job_keys_of(const Session& session);

// Also drops a what-if that would undo it. An empty value returns to the input's own.
void set_job_key(const std::string& key, const std::string& value, Choices& choices);

}  // namespace stepcast
