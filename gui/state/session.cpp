#include "gui/state/session.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <atomic>

#include "report/wording.hpp"

namespace stepcast {
namespace {

// A forecast of so many takes about a frame.
constexpr std::size_t most_events_at_once = 6000;

int next_revision() {
  static std::atomic<int> last;
  return ++last;
}

// A recording's own settings are the ones to return to. A workload has none but those it was given.
Choices home_of(const Source& source, const Choices& opened, const Changes& built_in) {
  return source.recording || source.is_trace ? Choices{} : Choices{built_in, opened.overrides};
}

}  // namespace

template <class Edit>
void Session::change_runs(const Edit& edit) {
  const std::string selected = selection_.pair != nullptr ? selection_.pair->facts().name : "";
  edit();
  pairing_ = Pairing(*run_, run(Side::reference));
  revision_ = next_revision();

  select(pairing_.pair_named(selected));
}

Session::Session(Source source, const Choices& choices, const Changes& built_in)
    : source_(std::move(source)),
      home_(home_of(source_, choices, built_in)),
      history_(choices),
      baseline_choices_(home_) {
  change_runs([&] {
    run_ = source_.run(choices);
    references_[Reference::baseline] = choices == home_ ? run_ : source_.run(home_);
    references_[Reference::recording] = source_.recording;
  });
}

void Session::choose(const Choices& choices) {
  drag_to(choices);
  release();
}

void Session::drag_to(const Choices& choices) {
  if (choices == latest_choices()) return;
  if (choices == history_.now()) {
    stop_waiting();
  } else if (is_waiting() || (is_polled_ && run_->timeline->events.size() > most_events_at_once)) {
    awaited_ = choices;
  } else {
    move_to(choices, [&] { return source_.run(choices); });
  }
}

void Session::move_to(const Choices& choices, const std::function<SharedRun()>& forecast) {
  change_runs([&] {
    if (!try_to_take(forecast)) return;
    is_dragging_ ? history_.amend(choices) : history_.push(choices);
    is_dragging_ = true;
  });
}

Polled Session::poll() {
  is_polled_ = true;
  if (task_ && !task_->is_done()) return Polled::busy;
  if (const std::unique_ptr<Task<SharedRun>> ended = std::move(task_);
      ended && !ended->progress.is_cancelled()) {
    move_to(in_hand_, [&] { return ended->take(); });
    if (awaited_ == in_hand_) {
      awaited_.reset();
      return Polled::changed;
    }
  }
  if (!awaited_) return Polled::idle;
  in_hand_ = *awaited_;
  task_ = std::make_unique<Task<SharedRun>>(
      [source = source_, choices = in_hand_](Progress& /*progress*/) {
        return source.run(choices);
      });
  return Polled::busy;
}

void Session::stop_waiting() {
  awaited_.reset();
  if (task_) task_->progress.cancel();
}

void Session::undo() {
  stop_waiting();
  if (!can_undo()) return;
  change_runs([&] {
    if (try_forecast(*history_.before())) history_.undo();
  });
}

void Session::redo() {
  stop_waiting();
  if (!can_redo()) return;
  change_runs([&] {
    if (try_forecast(*history_.after())) history_.redo();
  });
}

void Session::reload(Source source) {
  if (task_) task_->progress.cancel();  // the next poll starts again, on the new source
  SharedRun fresh = source.run(choices());
  SharedRun baseline = references_[Reference::baseline];
  if (!is_pinned_) baseline = source.run(baseline_choices_);
  change_runs([&] {
    source_ = std::move(source);
    run_ = std::move(fresh);
    refusal_.clear();
    references_[Reference::baseline] = std::move(baseline);
    references_[Reference::recording] = source_.recording;
  });
}

void Session::pin_baseline() {
  change_runs([&] {
    references_[Reference::baseline] = run_;
    baseline_choices_ = choices();
    is_pinned_ = true;
    wanted_reference_ = Reference::baseline;
  });
}

void Session::overlay(SharedRun run) {
  change_runs([&] {
    references_[Reference::overlay] = std::move(run);
    wanted_reference_ = Reference::overlay;
  });
}

Reference Session::reference() const {
  if (wanted_reference_) return *wanted_reference_;
  // A trace's recording has the profiler in it, so it says little of what a change buys.
  const bool is_changed = choices() != baseline_choices_;
  if (source_.recording && !(source_.is_trace && is_changed)) return Reference::recording;
  return is_changed ? Reference::baseline : Reference::nothing;
}

void Session::hold_against(Reference reference) {
  change_runs([&] { wanted_reference_ = reference; });
}

std::vector<std::pair<Side, const Run&>> Session::runs() const {
  if (const Run* held = run(Side::reference))
    return {{Side::forecast, *run_}, {Side::reference, *held}};
  return {{Side::forecast, *run_}};
}

std::string_view Session::label(Side side) const {
  if (!labels_[side].empty()) return labels_[side];
  if (side == Side::reference) return label(reference());
  const Run* held = run(Side::reference);
  return held != nullptr && held->provenance == Provenance::forecast ? "what-if" : "predicted";
}

std::string_view Session::label(Reference reference) const {
  constexpr auto labels = names("baseline", "measured", "recorded", "later trace");
  const Run* held = run(reference);
  return held != nullptr ? word_for(held->provenance, labels) : "nothing";
}

bool Session::shows_error() const {
  const Run* held = run(Side::reference);
  if (held == nullptr) return false;
  return held->provenance == Provenance::later ||
         (held->provenance == Provenance::measured && !is_stale());
}

bool Session::is_stale() const {
  const Run* held = run(Side::reference);
  if (held == nullptr) return false;
  if (held->provenance == Provenance::recorded) return choices() != Choices{};
  return held->provenance == Provenance::measured &&
         (held->workload != run_->workload || held->machine != run_->machine ||
          !choices().changes.kernels.empty());
}

void Session::select(const Spot& spot) {
  const Timeline& timeline = *run(spot.side)->timeline;
  select(spot.block.is_gap() ? nullptr
                             : pairing_.pair_of(spot.side, timeline.events[spot.block.event].name));
  selection_.spot = spot;
}

void Session::select(const KernelPair* pair) {
  selection_.pair = pair;
  selection_.spot.reset();
}

bool Session::try_forecast(const Choices& choices) {
  return try_to_take([&] { return source_.run(choices); });
}

bool Session::try_to_take(const std::function<SharedRun()>& forecast) {
  try {
    run_ = forecast();
    refusal_.clear();
    return true;
  } catch (const InputError& error) {
    refusal_ = error.what();
    return false;
  }
}

std::string error_text(Seconds forecast, Seconds reference) {
  if (reference.value <= 0) return "-";
  const double ratio = forecast / reference;
  if (ratio >= 10) return fmt::format("{:.0f}×", ratio);
  if (std::abs(ratio - 1) < 0.0005) return "0.0%";
  return signed_percent({ratio - 1});
}

}  // namespace stepcast
