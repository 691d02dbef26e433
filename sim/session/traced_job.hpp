#pragma once

#include <mutex>
#include <utility>

#include "sim/import/lift/typical_step.hpp"
#include "sim/session/changed_job.hpp"

namespace stepcast {

// The steps of a trace as a long run would have them, with the profiler taken out.
class TracedJob : public Subject {
 public:
  TracedJob(const Trace& trace, const TraceOptions& options, const std::string& file);
  // With these constants, whatever the options name.
  TracedJob(const Trace& trace, const TraceOptions& options, const std::string& file,
            PyTorchConstants constants);

  // To edit before its first forecast.
  Job& job() { return job_; }
  void set_gpus(int gpus) { machine_.gpus = gpus; }
  void add_note(std::string note) { notes_.push_back(std::move(note)); }

  Forecast forecast(const Choices& choices) const override;
  std::optional<Forecast> rough_forecast(const Choices& choices) const override;

  std::string summary() const override;
  std::vector<std::string> notes() const override { return notes_; }
  std::vector<std::string> warnings() const override { return warnings_; }

  std::optional<RecordedSteps> recorded_steps() const override {
    if (is_dry()) return std::nullopt;
    return {{steps_.steps.size(), spread_of(steps_), measured_step_}};
  }

  bool is_dry() const { return recorder_ && recorder_->machine; }

  // The steps as they were recorded.
  const TracedSteps& steps() const { return steps_; }
  const Program& program() const { return job_.program; }
  const StepSample& sample() const { return sample_; }
  // The forecast's step alone, which is much quicker to find.
  Seconds step_after(const Changes& changes) const;
  ChangedJob changed(const Choices& choices) const {
    return change_job(job_, {machine_, constants_}, choices);
  }
  // Of this job, or of several ranks' of which it is one.
  Forecast forecast_of(ChangedJob changed, const Choices& choices) const;
  const Machine& machine() const { return machine_; }
  std::optional<Seconds> measured_step() const { return measured_step_; }

 private:
  // How far a step may be below and above its forecast, as shares of it.
  struct Spread {
    double below{};
    double above{};
    double uncertainty{};  // on either side, from modelling the changes
  };

  void pin_to(Seconds measured_step);
  Forecast simulate(const Choices& choices) const;
  Spread spread_of_one(const Choices& choices, const Forecast* known) const;
  void widen(const Choices& choices, Forecast& forecast) const;

  PyTorchConstants constants_;
  std::string format_;
  TracedSteps steps_;
  StepSample sample_;
  Machine machine_;
  Job job_;
  std::optional<Seconds> measured_step_;
  std::optional<RecorderFacts> recorder_;
  Share host_uncertainty_;
  Share kernel_uncertainty_;
  std::vector<std::string> notes_;
  std::vector<std::string> warnings_;

  // Of forecasts with one change or none. The workbench asks from several threads.
  mutable std::mutex spreads_lock_;
  mutable std::vector<std::pair<Choices, Spread>> spreads_;
};

}  // namespace stepcast
