#pragma once

// What the plots share. ImPlot gives each its frame, grid, panning and zooming.

#include <functional>
#include <span>
#include <string>
#include <vector>

#include "gui/look/text.hpp"
#include "gui/look/transcript.hpp"
#include "gui/views/plot_range.hpp"

namespace stepcast {

struct PlotAxis {
  AxisScale scale{};
  std::function<std::string(double)> text;  // of a tick; with none, the axis has no labels
  bool is_inverted = false;
};

struct PlotLook {
  const char* name{};
  ImVec2 size;  // with its labels
  PlotAxis x;
  PlotAxis y;
  float margin{};  // at the left, for the labels of y
};

// A drag pans it, the wheel zooms it, and a double click shows `whole` again. The functions below
// are for `paint` to call.
void draw_plot(const PlotLook& look, PlotView& view, const PlotRange& whole,
               const std::function<void()>& paint);

Box plot_area();
bool holds(Box box, ImVec2 place);
ImVec2 place_in_plot(double x, double y);
// Whether the pointer is over the plot, and not dragging it.
bool is_pointing_at_plot();
bool is_plot_clicked();

void paint_plot_line(ImVec2 from, ImVec2 to, Colour colour, float thickness = 1);

// Writes labels inside a plot so that none covers another.
class PlotLabels {
 public:
  explicit PlotLabels(std::vector<ImVec2> marks = {}) : marks_(std::move(marks)) {}

  // Centred on one of the places, or as near to it as the plot's edges allow: of those that have
  // room, the first at which it covers the fewest of the marks.
  void write_at(std::span<const ImVec2> places, std::string_view text, Colour colour);
  // In a corner: zero is the left or the top, and one the right or the bottom.
  void write_in_corner(ImVec2 corner, std::string_view text);

 private:
  std::vector<ImVec2> marks_;
  std::vector<Box> taken_;
};

void show_plot_tip(std::string_view title, std::span<const std::string> lines);

// In place of a plot that has nothing to show.
void explain_empty_view(std::string_view title, std::string_view remedy);

// The room for plots that leaves a line of legend under them.
ImVec2 room_above_legend();
// Ends that line.
void write_legend_note(std::string_view note);

}  // namespace stepcast
