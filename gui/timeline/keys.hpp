#pragma once

#include <array>
#include <span>
#include <string_view>

namespace stepcast {

struct KeyHelp {
  std::string_view keys;
  std::string_view action;
};

// What the timeline does for each key and gesture, for the help sheet.
inline std::span<const KeyHelp> timeline_keys() {
  static constexpr auto keys = std::to_array<KeyHelp>({
      {"W S, + -, Up Down", "Zoom in or out"},
      {"A D, Left Right", "Pan"},
      {"Ctrl+wheel", "Zoom about the pointer"},
      {"Wheel", "Scroll the rows, or zoom if they all fit"},
      {"Right drag, Shift+drag", "Pan"},
      {"Middle drag", "Zoom to a range"},
      {"Drag", "Measure a range"},
      {"Click", "Select an event"},
      {"Comma, full stop", "Select the previous or next event"},
      {"F", "Fit the range or the selection"},
      {"Home", "Fit the step; again, the whole timeline"},
      {"Shift+Home", "Fit the whole timeline"},
      {"Backspace", "Undo a zoom"},
      {"/, Ctrl+F", "Search"},
      {"Enter, Shift+Enter", "Next or previous match"},
      {"Esc", "Clear the range, selection and search"},
  });
  return keys;
}

}  // namespace stepcast
