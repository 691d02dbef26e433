#include "gui/look/widgets.hpp"

#include <imgui_internal.h>
#include <imgui_stdlib.h>

#include <algorithm>
#include <cmath>

#include "gui/look/keys.hpp"
#include "gui/look/transcript.hpp"

namespace stepcast {
namespace {

// An item with no look of its own.
bool pressable(std::string_view label, ImVec2 size) {
  const UsingId id(label);
  const bool is_pressed = ImGui::InvisibleButton("", size);
  transcribe_control(label, last_item_box());
  return is_pressed;
}

// Dimmed, if it is disabled.
void fill(Box box, Colour colour, float rounding = px(4)) {
  fill_box(box, ImGui::GetColorU32(colour), rounding);
}

void paint_label(float left, Box box, std::string_view label, Font font, Colour colour) {
  paint_within(box.right - left, {left, box.middle()}, label, font, ImGui::GetColorU32(colour));
}

void paint_centred(Box box, std::string_view label, Font font, Colour colour) {
  const float spare = std::max(box.width() - width_of(label, font), 0.0F);
  paint_label(box.left + spare / 2, box, label, font, colour);
}

Colour ground_of(Emphasis emphasis, bool is_hovered) {
  switch (emphasis) {
    case Emphasis::strong: return faded(palette().accent, is_hovered ? 0.85F : 1);
    case Emphasis::chosen: return faded(palette().blue, is_hovered ? 0.4F : 0.28F);
    default: return is_hovered ? palette().control_hovered : palette().control;
  }
}

}  // namespace

float button_width(std::string_view label) {
  return std::ceil(width_of(label, font::caption) + px(18));
}

bool button(std::string_view label, const ButtonLook& look) {
  ImGui::BeginDisabled(!look.is_enabled);
  const bool is_pressed =
      pressable(label, {look.width > 0 ? look.width : button_width(label), control_height()});
  const Box box = last_item_box();
  fill(box, ground_of(look.emphasis, ImGui::IsItemHovered()));
  if (look.emphasis == Emphasis::chosen) {  // so that it differs by more than its colour
    stroke_box(box, ImGui::GetColorU32(palette().blue), px(1), px(4));
  }
  paint_centred(box, label, font::caption,
                look.emphasis == Emphasis::strong ? palette().card : palette().text);
  ImGui::EndDisabled();
  return is_pressed;
}

bool toggle(std::string_view label, bool& is_on) {
  const bool is_pressed = button(label, {is_on ? Emphasis::chosen : Emphasis::plain});
  if (is_pressed) is_on = !is_on;
  return is_pressed;
}

bool checkbox(std::string_view label, bool& is_on) {
  const float side = std::round(px(14));
  const float indent = side + px(6);
  const bool is_pressed = pressable(label, {indent + width_of(label, font::caption), px(18)});
  if (is_pressed) is_on = !is_on;

  const Box box = last_item_box();
  const float top = std::round(box.middle() - side / 2);
  const Colour off = ImGui::IsItemHovered() ? palette().grey : palette().control_hovered;
  fill({box.left, top, box.left + side, top + side}, is_on ? palette().accent : off, px(3));
  if (is_on) {
    const auto at = [&](float x, float y) { return ImVec2{box.left + x * side, top + y * side}; };
    const std::array tick{at(0.22F, 0.52F), at(0.42F, 0.72F), at(0.78F, 0.28F)};
    canvas().AddPolyline(tick.data(), tick.size(), palette().card, 0, px(2));
  }
  paint_label(box.left + indent, box, label, font::caption, palette().text);
  return is_pressed;
}

bool segments(std::span<const std::string_view> labels, std::size_t& chosen, float width) {
  const std::size_t before = chosen;
  const float gap = std::round(px(2));
  const float each =
      width > 0 ? std::floor((width + gap) / static_cast<float>(labels.size())) - gap : 0;
  ImGui::BeginGroup();
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (i > 0) ImGui::SameLine(0, gap);
    const UsingId id(i);
    const Emphasis emphasis = i == before ? Emphasis::chosen : Emphasis::plain;
    if (button(labels[i], {.emphasis = emphasis, .width = each})) chosen = i;
  }
  ImGui::EndGroup();
  return chosen != before;
}

bool tabs(std::span<const std::string_view> labels, std::size_t& chosen) {
  const std::size_t before = chosen;
  ImGui::BeginGroup();
  for (std::size_t i = 0; i < labels.size(); ++i) {
    if (i > 0) ImGui::SameLine(0, px(16));
    if (pressable(labels[i], {width_of(labels[i], font::heading), control_height()})) chosen = i;
    const Box box = last_item_box();
    const bool stands_out = i == before || ImGui::IsItemHovered();
    paint_centred(box, labels[i], font::heading,
                  stands_out ? palette().text : palette().quiet_text);
    if (i == before)
      fill({box.left, box.bottom - px(2), box.right, box.bottom}, palette().accent, 0);
  }
  ImGui::EndGroup();
  return chosen != before;
}

void dropdown(std::string_view name, std::string_view shown, float width,
              const std::function<void()>& options) {
  const bool is_pressed = pressable(name, {width, control_height()});
  const Box box = last_item_box();
  fill(box, ground_of(Emphasis::plain, ImGui::IsItemHovered()));
  const ImVec2 tip{box.right - px(12), box.middle() + px(2.5F)};
  canvas().AddTriangleFilled({tip.x - px(4), tip.y - px(5)}, {tip.x + px(4), tip.y - px(5)}, tip,
                             ImGui::GetColorU32(palette().quiet_text));
  paint_label(box.left + px(8), {box.left, box.top, tip.x - px(8), box.bottom}, shown,
              font::caption, palette().text);

  const UsingId id(name);
  if (is_pressed) ImGui::OpenPopup("options");
  if (!ImGui::IsPopupOpen("options")) return;
  // It opens towards the side that has more room.
  const ImVec2 display = ImGui::GetIO().DisplaySize;
  const bool opens_up = box.top > display.y * 0.6F;
  const bool opens_left = box.left > display.x * 0.7F;
  ImGui::SetNextWindowPos({opens_left ? box.right : box.left, opens_up ? box.top : box.bottom},
                          ImGuiCond_Always, {opens_left ? 1.0F : 0.0F, opens_up ? 1.0F : 0.0F});
  ImGui::SetNextWindowSizeConstraints(
      {width, 0}, {display.x, (opens_up ? box.top : display.y - box.bottom) - px(8)});
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {px(10), px(8)});
  const bool is_open = ImGui::BeginPopup("options");
  ImGui::PopStyleVar();
  if (!is_open) return;
  options();
  if (is_tapped(ImGuiKey_Escape)) {
    ImGui::CloseCurrentPopup();
    // What is drawn later in this frame sees no popup, and must not see the key either.
    ImGui::SetKeyOwner(ImGuiKey_Escape, ImGui::GetID("options"), ImGuiInputFlags_LockThisFrame);
  }
  ImGui::EndPopup();
}

bool option(std::string_view label, bool is_chosen) {
  const UsingId id(label);
  const ImVec2 at = ImGui::GetCursorScreenPos();
  const float height = px(17);
  const float width = std::min(width_of(label, font::caption), px(480));
  const bool is_pressed = ImGui::Selectable("", is_chosen, ImGuiSelectableFlags_None, {0, height});
  const Box box = last_item_box();
  transcribe_control(label, {at.x, at.y, at.x + ImGui::GetContentRegionAvail().x, at.y + height});
  paint_label(at.x, box, label, font::caption, palette().text);
  // A popup is as wide as its widest item.
  ImGui::SetCursorScreenPos(at);
  ImGui::Dummy({width, height});
  return is_pressed;
}

bool text_field(std::string_view placeholder, std::string& text, float width) {
  const UsingId id(placeholder);
  const UsingFont in_font(font::caption);
  ImGui::SetNextItemWidth(width);
  ImGui::PushStyleVarY(ImGuiStyleVar_FramePadding, (control_height() - ImGui::GetFontSize()) / 2);
  const bool is_edited = ImGui::InputTextWithHint("", std::string(placeholder).c_str(), &text);
  ImGui::PopStyleVar();
  transcribe_control(placeholder, last_item_box());
  return is_edited;
}

std::optional<std::string> entry_field(std::string_view name, std::string value, float width) {
  const UsingId id(name);
  const UsingFont in_font(font::caption);
  const std::string before = value;
  ImGui::SetNextItemWidth(width);
  ImGui::PushStyleVarY(ImGuiStyleVar_FramePadding, (control_height() - ImGui::GetFontSize()) / 2);
  // ImGui holds the text while it is typed, and writes it back as the field is left.
  ImGui::InputText("", &value, ImGuiInputTextFlags_AutoSelectAll);
  ImGui::PopStyleVar();
  transcribe_control(name, last_item_box());
  if (!ImGui::IsItemDeactivatedAfterEdit() || value == before) return std::nullopt;
  return value;
}

void card(const char* name, ImVec2 size, const std::function<void()>& draw, ImGuiChildFlags flags) {
  ImGui::PushStyleColor(ImGuiCol_ChildBg, palette().card);
  const bool is_visible =
      ImGui::BeginChild(name, size, flags | ImGuiChildFlags_AlwaysUseWindowPadding);
  ImGui::PopStyleColor();
  if (is_visible) draw();
  ImGui::EndChild();
}

void backdrop(const std::function<void()>& draw) {
  ImGui::SetNextWindowPos({0, 0});
  ImGui::SetNextWindowSize(ImGui::GetIO().DisplaySize);
  ImGui::PushStyleVar(ImGuiStyleVar_WindowPadding, {gutter(), gutter()});
  ImGui::Begin("stepcast", nullptr,
               ImGuiWindowFlags_NoDecoration | ImGuiWindowFlags_NoMove |
                   ImGuiWindowFlags_NoScrollWithMouse | ImGuiWindowFlags_NoBringToFrontOnFocus);
  ImGui::PopStyleVar();
  draw();
  ImGui::End();
}

void align_right(float width) {
  ImGui::SameLine();
  move_to_right(width);
}

}  // namespace stepcast
