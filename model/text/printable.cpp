#include "model/text/printable.hpp"

#include <algorithm>

namespace stepcast {

bool is_control(char letter) {
  return static_cast<unsigned char>(letter) < ' ' || letter == '\x7F';
}

std::string printable_lines(std::string_view text) {
  std::string shown;
  for (const char letter : text) {
    // U+0080 to U+009F are control characters too.
    const bool ends_wide_control =
        shown.ends_with('\xC2') && static_cast<unsigned char>(letter) < 0xA0;
    if (ends_wide_control) shown.pop_back();
    shown += (is_control(letter) && letter != '\n') || ends_wide_control ? ' ' : letter;
  }
  return shown;
}

std::string printable(std::string_view text) {
  std::string shown = printable_lines(text);
  std::ranges::replace(shown, '\n', ' ');
  return shown;
}

}  // namespace stepcast
