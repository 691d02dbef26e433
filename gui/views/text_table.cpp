#include "gui/views/text_table.hpp"

#include <numeric>

#include "gui/look/text.hpp"
#include "gui/look/transcript.hpp"
#include "gui/look/widgets.hpp"

namespace stepcast {
namespace {

std::vector<float> widths_for(const TextRows& rows, std::string_view alignment, float room) {
  std::vector<float> widths(alignment.size());
  for (const std::vector<std::string>& row : rows) {
    for (std::size_t i = 0; i < row.size(); ++i)
      widths[i] = std::max(widths[i], std::min(width_of(row[i], font::caption) + px(14), room / 3));
  }
  float& spare = widths[alignment.find('l')];
  spare = 0;
  spare = std::max(room - std::reduce(widths.begin(), widths.end()), px(60));
  return widths;
}

// Returns the column that was clicked.
std::optional<std::size_t> draw_text_row(const std::vector<std::string>& row,
                                         std::string_view alignment,
                                         const std::vector<float>& widths, Colour colour,
                                         Colour ground) {
  const bool is_clicked =
      ImGui::InvisibleButton("row", {ImGui::GetContentRegionAvail().x, std::round(px(18))});
  if (!ImGui::IsItemVisible()) return std::nullopt;
  Box box = last_item_box();
  fill_box(box, ImGui::IsItemHovered() ? faded(palette().text, 0.08F) : ground);
  std::optional<std::size_t> clicked;
  box.right = box.left;
  for (std::size_t i = 0; i < row.size(); ++i) {
    box.left = std::exchange(box.right, box.right + widths[i]);
    if (alignment[i] == 'r') {
      paint_before({box.right - px(6), box.middle()}, row[i], font::caption, colour);
    } else {
      paint_within(box.width() - px(8), {box.left + px(4), box.middle()}, row[i], font::caption,
                   colour);
    }
    if (!ImGui::IsItemHovered() ||
        !ImGui::IsMouseHoveringRect({box.left, box.top}, {box.right, box.bottom}))
      continue;
    if (width_of(row[i], font::caption) > box.width() - px(8)) hint(row[i]);
    if (is_clicked) clicked = i;
  }
  return clicked;
}

}  // namespace

std::optional<TextCell> draw_text_table(const TextRows& rows, std::string_view alignment,
                                        std::optional<std::size_t> marked_row) {
  const UsingSpacing close(0);
  const std::vector<float> widths = widths_for(
      rows, alignment, ImGui::GetContentRegionAvail().x - ImGui::GetStyle().ScrollbarSize);
  std::optional<TextCell> clicked;
  const auto draw = [&](std::size_t row, Colour colour, Colour ground) {
    const UsingId id(row);
    if (const auto column = draw_text_row(rows[row], alignment, widths, colour, ground))
      clicked = {row, *column};
  };
  draw(0, palette().quiet_text, palette().control);
  ImGui::BeginChild("text table");
  for (std::size_t row = 1; row < rows.size(); ++row) {
    const Colour stripe = faded(palette().text, row % 2 == 0 ? 0.03F : 0);
    draw(row, palette().text, row == marked_row ? faded(palette().blue, 0.35F) : stripe);
  }
  ImGui::EndChild();
  return clicked;
}

}  // namespace stepcast
