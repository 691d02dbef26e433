#include <fmt/format.h>

#include <cmath>

#include "gui/timeline/parts.hpp"
#include "model/text/quantity_text.hpp"

namespace stepcast {
namespace {

// Paints one row's blocks. A fold is a bar as high as it is busy: work stands on the row's floor,
// and gaps hang from its ceiling, so a starved GPU shows at any zoom.
class BlockPainter {
 public:
  BlockPainter(const TimelineScene& scene, const TimelineRow& row)
      : pairing_(scene.session.pairing()),
        timeline_(*scene.session.run(row.side)->timeline),
        row_(row),
        axis_(scene.axis_of(row.side)),
        font_(scene.label_font()),
        is_outlined_(row.look == RowLook::outlined || row.look == RowLook::over),
        is_labelled_(row.look != RowLook::under && row.bottom - row.top >= px(font_.size)) {}

  void paint(const Track& track) const {
    const std::vector<Fold> folds = track.visible(axis_.range, axis_.time_across(fold_width()));
    const std::vector<const Event*> events = events_of(folds);
    Bar bar;
    for (std::size_t i = 0; i < folds.size(); ++i) {
      const Fold& fold = folds[i];
      if (events[i] != nullptr && events[i]->is_bubble()) continue;  // it is drawn as a gap
      const Swatch swatch =
          events[i] != nullptr ? swatch_of(*events[i]) : swatch_of(fold.first->cause);
      if (!fold.busy) {
        paint_block(*fold.first, swatch);
      } else if (const Bar next = bar_of(fold, *fold.busy, swatch); !bar.takes_in(next)) {
        paint_bar(bar);
        bar = next;
      }
    }
    paint_bar(bar);
  }

 private:
  struct Bar {
    Box box;
    Colour colour{};
    bool is_gap = false;

    bool takes_in(const Bar& next) {
      const bool is_alike = next.colour == colour && next.box.left <= box.right &&
                            next.box.top == box.top && next.box.bottom == box.bottom;
      if (is_alike) box.right = next.box.right;
      return is_alike;
    }
  };

  // Null for a gap. They lie far apart in memory, and a loop this short fetches many at once.
  std::vector<const Event*> events_of(const std::vector<Fold>& folds) const {
    std::vector<const Event*> events;
    events.reserve(folds.size());
    for (const Fold& fold : folds) {
      events.push_back(fold.first->is_gap() ? nullptr : &timeline_.events[fold.first->event]);
      __builtin_prefetch(events.back());
    }
    return events;
  }

  Bar bar_of(Interval fold, Share busy, Swatch swatch) const {
    Box box = box_of(fold, row_, axis_);
    box.left = std::floor(box.left);
    box.right = std::max(std::floor(box.right), box.left + 1);
    const float height =
        std::floor(static_cast<float>(busy.value) * (row_.bottom - row_.top) + 0.5F);
    if (swatch.hatched) {
      box.bottom = box.top + height;
    } else {
      box.top = box.bottom - std::max(height, px(3));
    }
    return {box, swatch.colour, swatch.hatched};
  }

  void paint_bar(const Bar& bar) const {
    const Box& box = bar.box;
    if (box.bottom <= box.top) return;
    if (bar.is_gap) {
      fill_box(box, faded(bar.colour, is_outlined_ ? 0.16F : 0.3F));
    } else if (is_outlined_) {
      clear_ground(box);
      fill_box(box, faded(bar.colour, 0.4F));
      fill_box({box.left, box.top, box.right, box.top + std::round(px(1))}, bar.colour);
    } else {
      fill_box(box, bar.colour);
    }
  }

  // An outline would be lost on a fill of its own colour.
  void clear_ground(Box box) const {
    if (row_.look == RowLook::over) fill_box(box, faded(palette().card, 0.9F));
  }

  void paint_block(const Block& block, Swatch swatch) const {
    const Box box = box_of(block, row_, axis_);
    clear_ground({std::round(box.left), box.top, std::round(box.right), box.bottom});
    const Side look = is_outlined_ ? Side::forecast : Side::reference;
    paint_box(box, swatch, look);
    if (!is_labelled_ || box.width() < px(40)) return;

    const std::string time = to_text(block.length());
    if (const std::string parts = fused_parts_of(block); !parts.empty()) {
      label_parts(box, swatch, look, parts, time);
      return;
    }
    label_box(box, swatch, look,
              {name_of(block) + "  " + time, name_of(block), brief_name_of(block), time}, font_);
  }

  // On two lines, where one is too short and the row has room.
  void label_parts(Box box, Swatch swatch, Side look, const std::string& parts,
                   const std::string& time) const {
    if (width_of(parts, font_) + px(12) <= box.width() || box.height() < px(2 * font_.size)) {
      label_box(box, swatch, look, {parts + "  " + time, parts, "fused", time}, font_);
      return;
    }
    const std::size_t middle = std::min(parts.find('+', parts.size() / 3), parts.rfind('+'));
    label_box({box.left, box.top, box.right, box.middle() + px(3)}, swatch, look,
              {parts.substr(0, middle), "fused"}, font_);
    label_box({box.left, box.middle() - px(3), box.right, box.bottom}, swatch, look,
              {parts.substr(middle)}, font_);
  }

  // Such as "layernorm+relu+add". A fused kernel's own name is that of one part alone.
  std::string fused_parts_of(const Block& block) const {
    if (block.is_gap() || !timeline_.events[block.event].on_gpu()) return "";
    const KernelPair* pair = pairing_.pair_of(row_.side, timeline_.events[block.event].name);
    if (pair == nullptr || pair->of[row_.side] == nullptr) return "";
    const std::string op = op_text(*pair->of[row_.side]);
    const std::string parts = op.substr(0, op.find(' '));
    return parts.find('+') != std::string::npos && !parts.starts_with("gemm") ? parts : "";
  }

  std::string name_of(const Block& block) const {
    return block.is_gap() ? std::string(label_of(block.cause))
                          : timeline_.names[timeline_.events[block.event].name];
  }

  // A kernel's colour tells what follows the slash in "layers.3.linear/backward.weight". In
  // "batch/prepare" or "loss.read/sync", that is the part that matters.
  std::string brief_name_of(const Block& block) const {
    if (block.is_gap()) return "idle  " + to_text(block.length());
    const std::string name = name_of(block);
    const EventKind kind = timeline_.events[block.event].kind;
    const bool is_of_kernel =
        kind == EventKind::kernel || kind == EventKind::launch_call || kind == EventKind::dispatch;
    return is_of_kernel ? name.substr(0, name.find('/')) : name.substr(name.find('/') + 1);
  }

  const Pairing& pairing_;
  const Timeline& timeline_;
  const TimelineRow& row_;
  TimeAxis axis_;
  Font font_;
  bool is_outlined_;
  bool is_labelled_;
};

}  // namespace

void draw_track(const TimelineScene& scene, const TimelineRow& row) {
  const Chart& chart = scene.chart(row.side);
  const BlockPainter painter(scene, row);
  // The GPU idles only while all its streams do, so once is enough to say so.
  if (row.track == chart.main_stream) painter.paint(chart.gaps);
  painter.paint(chart.tracks[row.track]);
}

void draw_step_numbers(const TimelineScene& scene, const TimelineRow& row) {
  const Chart& chart = scene.chart(row.side);
  const TimeAxis axis = scene.axis_of(row.side);
  // The GPU's step at time zero is the first.
  const Block* first = chart.main_stream != no_id
                           ? chart.tracks[chart.main_stream].block_at(chart.cycle.length() * 0.5,
                                                                      chart.cycle.length())
                           : nullptr;
  if (first == nullptr || row.is_spill) return;
  int last = no_id;
  float free_from = axis.left;
  for (const Fold& fold :
       chart.tracks[row.track].visible(axis.range, axis.time_across(fold_width()))) {
    const int step = chart.events[fold.first->event].step;
    const float left = std::max(axis.x_of(fold.start), axis.left);
    if (fold.end.count <= 0 || step == no_id || std::exchange(last, step) == step ||
        left < free_from)
      continue;
    const std::string text = fmt::format("step {}", step - chart.events[first->event].step + 1);
    free_from = paint_tag({left, row.top + px(9)}, text, font::caption, axis).right;
  }
}

}  // namespace stepcast
