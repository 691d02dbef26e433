#include <algorithm>
#include <cmath>

#include "gui/look/text.hpp"
#include "gui/panels/panels.hpp"
#include "gui/views/details.hpp"
#include "model/cost/cost.hpp"
#include "model/text/quantity_text.hpp"

namespace stepcast {
namespace {

struct Column {
  const char* title;
  float weight;  // its share of the width
  bool is_number = false;
};

void next_text(std::string_view text, Font font = font::body, Colour colour = palette().text) {
  ImGui::TableNextColumn();
  write(text, font, colour);
}

void next_number(std::string_view text, Colour colour = palette().text) {
  ImGui::TableNextColumn();
  write_right_aligned(text, font::body, colour);
}

// `share` of the longest bar in the column.
void next_bar(double share) {
  ImGui::TableNextColumn();
  const ImVec2 at = ImGui::GetCursorScreenPos();
  const float length = ImGui::GetContentRegionAvail().x * static_cast<float>(share);
  ImGui::GetWindowDrawList()->AddRectFilled({at.x, at.y + px(4)}, {at.x + length, at.y + px(11)},
                                            palette().grey, px(2));
}

// The first column's title is the table's. Only the rows in sight are drawn.
template <class Row>
void draw_table(std::initializer_list<Column> columns, const std::vector<Row>& rows,
                const auto& draw_row) {
  // Whole rows only: half of one would look like a fault.
  const float row_height = px(font::code.size) + 2 * ImGui::GetStyle().CellPadding.y;
  const float whole_rows = std::floor(ImGui::GetContentRegionAvail().y / row_height);
  if (!ImGui::BeginTable(columns.begin()->title, static_cast<int>(columns.size()),
                         ImGuiTableFlags_ScrollY | ImGuiTableFlags_RowBg,
                         {0, std::max(whole_rows, 2.0F) * row_height})) {
    return;
  }
  for (const Column& column : columns) {
    ImGui::TableSetupColumn(column.title, ImGuiTableColumnFlags_WidthStretch, column.weight);
  }
  ImGui::TableSetupScrollFreeze(0, 1);
  ImGui::TableNextRow(ImGuiTableRowFlags_Headers);
  next_text(columns.begin()->title, font::heading);
  for (const Column& column : std::span(columns).subspan(1)) {
    if (column.is_number) {
      next_number(column.title, palette().quiet_text);
    } else {
      next_text(column.title, font::body, palette().quiet_text);
    }
  }

  ImGuiListClipper clipper;
  clipper.Begin(static_cast<int>(rows.size()));
  while (clipper.Step()) {
    for (int row = clipper.DisplayStart; row < clipper.DisplayEnd; ++row) {
      ImGui::TableNextRow();
      draw_row(rows[row]);
    }
  }
  ImGui::EndTable();
}

// Empty for a copy.
std::string op_text(const Study& study, const std::string& command_name) {
  const std::vector<CommandTime>& kernels = study.largest_kernels();
  const auto kernel = std::ranges::find(kernels, command_name, &CommandTime::name);
  const Op* op = kernel != kernels.end() ? study.op_of(Side::forecast, kernel->command) : nullptr;
  return op != nullptr ? describe(*op) : "";
}

void draw_worst_pairs(const Study& study, const std::vector<Pair>& pairs) {
  const Seconds worst = pairs.front().difference();
  const auto draw_row = [&](const Pair& pair) {
    next_text(pair.name, font::code);
    next_text(op_text(study, pair.name), font::body, palette().quiet_text);
    next_number(pair.predicted ? to_text(*pair.predicted) : "-");
    next_number(pair.measured ? to_text(*pair.measured) : "-");
    next_number(pair.predicted && pair.measured ? error_text(*pair.predicted, *pair.measured)
                                                : "unpaired");
    next_number((pair.difference().value > 0 ? "+" : "") + to_text(pair.difference()));
    next_bar(worst.value != 0 ? std::abs(pair.difference() / worst) : 0);
  };
  draw_table({{"Kernels and copies, worst first", 3.6F},
              {"op", 4.3F},
              {"predicted", 1, true},
              {"measured", 1, true},
              {"error", 1, true},
              {"difference", 1, true},
              {"", 0.9F}},
             pairs, draw_row);
}

void draw_largest_kernels(const Study& study) {
  const std::vector<CommandTime>& kernels = study.largest_kernels();
  const auto draw_row = [&](const CommandTime& kernel) {
    const std::optional<Cost>& cost = study.prediction().costs[kernel.command];
    next_text(kernel.name, font::code);
    next_text(op_text(study, kernel.name), font::body, palette().quiet_text);
    next_text(cost ? name_of(cost->limiter) : "");
    next_number(to_text(kernel.time));
    next_bar(kernels.front().time.value > 0 ? kernel.time / kernels.front().time : 0);
  };
  draw_table({{"Largest kernels", 3.4F},
              {"op", 4},
              {"limiter", 0.8F},
              {"predicted", 0.9F, true},
              {"", 1.3F}},
             kernels, draw_row);
}

}  // namespace

void draw_contributions(const Study& study) {
  const std::optional<Comparison>& comparison = study.comparison();
  if (comparison && !comparison->pairs.empty()) {
    draw_worst_pairs(study, comparison->pairs);
  } else {
    draw_largest_kernels(study);
  }
}

}  // namespace stepcast
