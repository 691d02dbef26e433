#include "sim/import/call_names.hpp"

#include <algorithm>
#include <initializer_list>

namespace stepcast {
namespace {

// Whether the name is an API's prefix, then one of the verbs, then anything.
bool does(std::string_view name, std::initializer_list<std::string_view> verbs) {
  for (const std::string_view api : {"cuda", "cu", "hip"}) {
    if (!name.starts_with(api)) continue;
    name.remove_prefix(api.size());
    return std::ranges::any_of(verbs,
                               [&](std::string_view verb) { return name.starts_with(verb); });
  }
  return false;
}

}  // namespace

EventKind kind_of_call(std::string_view name) {
  if (is_launch(name) || does(name, {"Memset"})) return EventKind::launch_call;
  if (does(name, {"Memcpy"})) return EventKind::copy_call;
  if (does(name, {"EventRecord", "StreamWaitEvent"})) return EventKind::event_call;
  if (is_device_sync(name) || does(name, {"StreamSynchronize", "EventSynchronize"}))
    return EventKind::sync_call;
  return EventKind::cpu_work;
}

bool is_driver_call(std::string_view name) {
  return name.starts_with("cu") && !name.starts_with("cuda");
}

bool is_device_sync(std::string_view name) {
  return does(name, {"DeviceSynchronize", "CtxSynchronize", "ThreadSynchronize"});
}

bool is_launch(std::string_view name) {
  return !does(name, {"LaunchHostFunc"}) &&
         does(name, {"Launch", "GraphLaunch", "ModuleLaunch", "ExtLaunch", "ExtModuleLaunch"});
}

}  // namespace stepcast
