#include "gui/look/transcript.hpp"

#include <imgui_internal.h>

#include <cassert>

namespace stepcast {
namespace {

Transcript*& current() {
  static Transcript* transcript = nullptr;  // NOLINT(*-avoid-non-const-global-variables)
  return transcript;
}

void add(std::string_view text, Box box, bool is_control) {
  if (current() == nullptr || text.empty()) return;
  const ImGuiWindow& window = *ImGui::GetCurrentWindowRead();
  if (window.SkipItems) return;
  const ImVec2 least = window.DrawList->GetClipRectMin();
  const ImVec2 most = window.DrawList->GetClipRectMax();
  const bool is_cut_across = box.left < least.x - 1 || box.right > most.x + 1;
  const bool is_cut_down = box.top < least.y - 1 || box.bottom > most.y + 1;
  current()->entries.push_back(
      {.text = std::string(text),
       .box = box,
       .is_control = is_control,
       .is_cut = is_cut_across || (is_cut_down && !window.ScrollbarY),
       .is_hidden = !ImRect(least, most).Overlaps({box.left, box.top, box.right, box.bottom}),
       .window = window.Name});
}

}  // namespace

Transcript::Transcript() {
  assert(current() == nullptr);
  current() = this;
}

Transcript::~Transcript() { current() = nullptr; }

void transcribe_text(std::string_view text, Box box) { add(text, box, /*is_control=*/false); }

void transcribe_control(std::string_view label, Box box) { add(label, box, /*is_control=*/true); }

void transcribe_control(std::string_view label) {
  transcribe_control(label.substr(0, label.find("##")), last_item_box());
}

}  // namespace stepcast
