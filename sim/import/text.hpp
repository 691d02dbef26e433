#pragma once

#include <string>
#include <string_view>

#include "model/text/words.hpp"
#include "sim/import/faults.hpp"

namespace stepcast {

// Printable UTF-8, with U+FFFD for each byte that is not part of a character.
std::string as_utf8(std::string_view bytes, FaultSet& faults);

// What a JSON string means, as printable UTF-8, even if its writer escaped nothing.
std::string unescaped(std::string_view written, FaultSet& faults);

// A trace repeats a few thousand texts millions of times. This works out each one's id once.
class TextCache {
 public:
  // `make_id(faults)` runs for a new text. What it found is added to `faults` every time.
  int id_of(std::string_view text, FaultSet& faults, const auto& make_id) {
    auto known = entries_.find(text);
    if (known == entries_.end()) {
      Entry entry;
      entry.id = make_id(entry.faults);
      known = entries_.emplace(text, entry).first;
    }
    faults.add(known->second.faults);
    return known->second.id;
  }

 private:
  struct Entry {
    int id{};
    FaultSet faults;
  };

  TextMap<Entry> entries_;
};

}  // namespace stepcast
