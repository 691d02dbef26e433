// Pictures of what one warp does, which no timeline shows.

#include <fmt/format.h>

#include "gui/lessons/parts.hpp"
#include "gui/look/box.hpp"
#include "gui/look/text.hpp"

namespace stepcast {
namespace {

constexpr int warp_threads = 32;

// Rows of a warp's width, under a caption, that fill the window.
class CellGrid {
 public:
  CellGrid(std::string_view caption, int rows, float margin) {
    write_shortened(caption, font::lead);
    const ImVec2 room = ImGui::GetContentRegionAvail();
    corner_ = ImGui::GetCursorScreenPos();
    corner_.x += margin;
    cell_ = {std::floor((room.x - margin) / warp_threads),
             std::floor(room.y / static_cast<float>(rows))};
  }

  Box box_at(int row, int column) const {
    const float left = corner_.x + cell_.x * static_cast<float>(column);
    const float top = corner_.y + cell_.y * static_cast<float>(row);
    return {left, top, left + cell_.x - px(2), top + std::min(cell_.y - px(2), px(24))};
  }

  void paint(int row, int column, Colour colour, std::string_view text = "") const {
    const Box box = box_at(row, column);
    fill_box(box, colour, px(2));
    paint_text({box.centre() - width_of(text, font::caption) / 2, box.middle()}, text,
               font::caption, palette().ink);
  }

 private:
  ImVec2 corner_;
  ImVec2 cell_;
};

}  // namespace

void draw_coalescing(std::int64_t stride) {
  constexpr int rows = 16;
  constexpr int floats_in_sector = 8;
  const int spacing = static_cast<int>(std::clamp<std::int64_t>(stride, 1, rows));
  const int sectors = std::min(warp_threads * spacing / floats_in_sector, warp_threads);
  const CellGrid grid(
      fmt::format("A warp wants 128 B, in blue. Memory fetches runs of 32 B: {} B in all.",
                  32 * sectors),
      rows, 0);
  for (int place = 0; place < rows * warp_threads; ++place) {
    const int sector_start = place - place % floats_in_sector;
    const int first_reader = (sector_start + spacing - 1) / spacing;
    const bool is_fetched =
        first_reader < warp_threads && first_reader * spacing < sector_start + floats_in_sector;
    const bool is_read = place % spacing == 0 && place / spacing < warp_threads;
    const Colour unread = is_fetched ? palette().orange : palette().control;
    grid.paint(place / warp_threads, place % warp_threads, is_read ? palette().sky : unread,
               is_read ? std::to_string(place / spacing) : "");
  }
}

void draw_warp_reduction(double share) {
  constexpr int rounds = 5;
  const CellGrid grid("Each column is a thread. A number counts the sums that it has gathered.",
                      rounds + 1, px(56));
  for (int round = 0; round <= rounds; ++round) {
    const bool is_reached = round <= share * (rounds + 0.5);
    const int needed = warp_threads >> round;  // the others' sums are not read again
    const Box first = grid.box_at(round, 0);
    paint_before({first.left - px(6), first.middle()},
                 round > 0 ? fmt::format("d = {}", needed) : "start");
    for (int thread = 0; thread < warp_threads; ++thread) {
      const bool is_lit = is_reached && thread < needed;
      grid.paint(round, thread, is_lit ? palette().sky : palette().control,
                 is_lit ? std::to_string(1 << round) : "");
      if (!is_lit || round == 0) continue;
      const Box to = grid.box_at(round, thread);
      for (const int sender : {thread, thread + needed}) {
        const Box from = grid.box_at(round - 1, sender);
        canvas().AddLine({from.centre(), from.bottom}, {to.centre(), to.top},
                         sender == thread ? palette().grey : palette().orange, px(1.2F));
      }
    }
  }
}

}  // namespace stepcast
