#pragma once

#include <optional>
#include <string>
#include <utility>

#include "gui/state/history.hpp"
#include "gui/state/run.hpp"
#include "gui/state/source.hpp"
#include "gui/state/task.hpp"
#include "model/non_copyable.hpp"
#include "report/pairing.hpp"
#include "sim/session/combinations.hpp"
#include "sim/session/scenario_file.hpp"

namespace stepcast {

// What the forecast can be held against.
enum class Reference {
  nothing,
  baseline,   // an earlier forecast
  recording,  // the input's own
  overlay,    // a capture or a trace that was added
};

// A block, and which of the two charts it is in.
struct Spot {
  Side side{};
  Block block;
};

// What is selected. Every view shows it, and any may change it.
struct Selection {
  const KernelPair* pair = nullptr;  // it outlasts a new forecast, if that has the same name
  std::optional<Spot> spot;          // if it was made on the timeline; a new forecast clears it
  int reveals = 0;                   // rises when the timeline should bring it into view
};

// One opened input, what is asked of it, and all that follows from the two. It knows nothing of
// ImGui: panels read it, and call it with what the user does.
class Session : NonCopyable {
 public:
  // Throws an InputError if the choices cannot be forecast. A workload's file may have changes
  // `built_in`, as a scenario does: those are part of its baseline.
  explicit Session(Source source, const Choices& choices = {}, const Changes& built_in = {});

  const Source& source() const { return source_; }
  const Choices& choices() const { return history_.now(); }
  Inquiry inquiry() const { return {source_.path, choices(), source_.options}; }
  const Forecast& forecast() const { return *run_->forecast; }
  // Differs, even between sessions, whenever anything but the selection does: a key for caches.
  int revision() const { return revision_; }
  // Also brings `seen` up to date.
  bool has_changed_since(int& seen) const { return std::exchange(seen, revision_) != revision_; }

  // Each of these forecasts again. If that fails, nothing changes but refusal().
  void choose(const Choices& choices);
  void apply(const Combination& remedies) { choose(with_remedies(latest_choices(), remedies)); }
  // As choose(), but all such calls until release() are undone together.
  void drag_to(const Choices& choices);
  void release() { is_dragging_ = is_dragging_ && is_waiting(); }
  void undo();
  void redo();
  void reset() { choose(home_); }
  bool can_undo() const { return history_.before() != nullptr; }
  bool can_redo() const { return history_.after() != nullptr; }
  bool can_reset() const { return choices() != home_; }
  const std::string& refusal() const { return refusal_; }

  // Once a session is polled, it forecasts a long step in the background. Until that ends, it
  // shows the last forecast, with its choices.
  Polled poll();
  bool is_waiting() const { return awaited_.has_value(); }
  const Choices& latest_choices() const { return awaited_ ? *awaited_ : choices(); }
  void stop_waiting();

  // The same file, read again. Throws an InputError, and stays as it is, if that does not suit the
  // choices.
  void reload(Source source);

  // Until it is pinned, the baseline is the input as it opened, with no what-ifs.
  void pin_baseline();
  const Choices& baseline_choices() const { return baseline_choices_; }
  const Run& baseline() const { return *references_[Reference::baseline]; }
  void overlay(SharedRun run);

  // Until the user says, the one that tells most.
  Reference reference() const;
  void hold_against(Reference reference);
  const Run* run(Reference reference) const { return references_[reference].get(); }

  // Null only for a reference, when there is none.
  const Run* run(Side side) const { return side == Side::forecast ? run_.get() : run(reference()); }
  // The forecast's, and the reference's if there is one.
  std::vector<std::pair<Side, const Run&>> runs() const;
  const Run& forecast_run() const { return *run_; }
  // Such as "predicted", "what-if", "baseline" or "measured".
  std::string_view label(Side side) const;
  std::string_view label(Reference reference) const;
  void relabel(Side side, std::string label) { labels_[side] = std::move(label); }
  // Whether the reference ran just what is forecast, so that a difference is the forecast's error.
  bool shows_error() const;
  // Whether the reference is a measurement of other settings than the forecast's.
  bool is_stale() const;
  const Pairing& pairing() const { return pairing_; }

  const Selection& selection() const { return selection_; }
  void select(const Spot& spot);
  void select(const KernelPair* pair);  // null clears the selection
  void reveal_selection() { ++selection_.reveals; }

 private:
  bool try_forecast(const Choices& choices);
  bool try_to_take(const std::function<SharedRun()>& forecast);
  void move_to(const Choices& choices, const std::function<SharedRun()>& forecast);

  // Makes a change to the runs, and then pairs them again.
  template <class Edit>
  void change_runs(const Edit& edit);

  Source source_;
  Choices home_;
  History<Choices> history_;
  bool is_dragging_ = false;
  std::string refusal_;

  SharedRun run_;
  Choices baseline_choices_;
  bool is_pinned_ = false;
  EnumMap<Reference, SharedRun> references_;
  std::optional<Reference> wanted_reference_;

  Pairing pairing_;
  Selection selection_;
  EnumMap<Side, std::string> labels_;  // in place of the usual ones
  int revision_ = 0;

  bool is_polled_ = false;
  std::optional<Choices> awaited_;
  Choices in_hand_;  // what the task forecasts, which a moving slider has left behind
  std::unique_ptr<Task<SharedRun>> task_;
};

// Such as "+4.2%" or "14×", or a dash where the reference is zero.
std::string error_text(Seconds forecast, Seconds reference);

}  // namespace stepcast
