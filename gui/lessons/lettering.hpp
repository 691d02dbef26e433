#pragma once

// Text that can be read from the back of a room.

#include <string_view>

#include "gui/look/text.hpp"

namespace stepcast {

// Until the end of the scope, all text and every px() is this much larger.
class Enlarged {
 public:
  explicit Enlarged(float factor);
  ~Enlarged();
  Enlarged(const Enlarged&) = delete;
  Enlarged& operator=(const Enlarged&) = delete;

 private:
  float scale_before_;
};

// Wrapped, with air between its lines. A number stays on one line with its unit.
void write_paragraphs(std::string_view text, Font font = font::body,
                      Colour colour = palette().text);

// On a ground of its own, with its comments quieter.
void write_code(std::string_view code);

}  // namespace stepcast
