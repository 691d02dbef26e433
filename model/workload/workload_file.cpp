#include "model/workload/workload_file.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "model/text/format_version.hpp"
#include "model/text/words.hpp"
#include "model/workload/experiment_file.hpp"
#include "model/workload/layers_file.hpp"
#include "model/workload/model_config.hpp"
#include "model/workload/pytorch_settings.hpp"
#include "model/workload/repeats.hpp"

namespace stepcast {
namespace {

constexpr int workload_format_version = 1;
constexpr Seconds longest_cpu_work{3600};

Seconds read_cpu_time(const Node& node) {
  const auto time = node.quantity<Seconds>();
  if (time > longest_cpu_work) node.fail(node.key + " is over an hour; check its unit");
  return time;
}

// YAML has several words for "none", as it has for "false".
bool is_off(const Node& node) {
  const std::string word = normalized(node.scalar());
  return word == "no" || word == "off" || word == "false" || word == "none";
}

template <class Enum>
Enum read_switch(const Node& node) {
  return is_off(node) ? Enum{} : node.choice<Enum>();
}

// A forecast holds up to `kept` repeats, so they alone count towards the limit on layers.
std::int64_t most_repeats_of(std::int64_t layers, int kept) {
  return layers * kept <= most_layers ? most_repeats : most_layers / layers;
}

// Every pass has a batch to fetch, even if it is folded.
std::int64_t layers_in_step(std::int64_t layers, std::int64_t passes) {
  return std::max(layers * std::min<std::int64_t>(passes, most_unfolded_passes), passes);
}

Pipeline read_pipeline(const Node& section, std::int64_t layers) {
  Pipeline pipeline;
  if (const Node* node = section.find("prepare")) pipeline.prepare = read_cpu_time(*node);
  if (const Node* node = section.find("dispatch")) pipeline.dispatch = read_cpu_time(*node);
  if (const Node* node = section.find("pinned")) pipeline.pinned = node->flag();
  if (const Node* node = section.find("copy_stream")) pipeline.copy_stream = node->flag();
  if (const Node* node = section.find("nan_check"))
    pipeline.nan_check = read_switch<NanCheck>(*node);
  if (const Node* node = section.find("grad_stats"))
    pipeline.grad_stats = read_switch<GradStats>(*node);
  if (const Node* node = section.find("log_loss_every")) {
    pipeline.log_loss_every =
        static_cast<int>(node->count(0, most_repeats_of(layers, most_unfolded_steps)));
  }
  return pipeline;
}

Kernels read_kernels(const Node& section) {
  section.expect_keys(
      {"fuse", "epilogues", "graph", "multi_tensor", "sums", "attention", "packed_qkv"});
  Kernels kernels;
  if (const Node* node = section.find("fuse")) {
    const std::string word = normalized(node->scalar());
    kernels.fuse = word == "yes" || word == "on" ? Fusion::on : read_switch<Fusion>(*node);
  }
  if (const Node* node = section.find("epilogues")) kernels.epilogues = node->flag();
  if (const Node* node = section.find("graph")) kernels.graph = node->flag();
  if (const Node* node = section.find("multi_tensor")) kernels.multi_tensor = node->flag();
  if (const Node* node = section.find("sums")) kernels.sums = node->choice<SumKernel>();
  if (const Node* node = section.find("attention")) {
    const bool is_american = normalized(node->scalar()) == "materialized";
    kernels.attention =
        is_american ? AttentionKernel::materialised : node->choice<AttentionKernel>();
  }
  if (const Node* node = section.find("packed_qkv")) kernels.packed_qkv = node->flag();
  return kernels;
}

// The batch, its samples and their rows. Returns what the layers start from.
LayerTally read_input(const Node& document, Workload& workload) {
  const Node* sequence = document.find("sequence");
  if (sequence != nullptr) workload.sequence = sequence->count(1, longest_sequence);
  workload.batch =
      document.require("batch", "8192").count(1, largest_dimension / workload.sequence);

  const Node& input = document.require("input", "{features: 1024}");
  input.expect_keys({"features", "vocabulary"});
  if (const Node* vocabulary = input.find("vocabulary")) {
    if (const Node* features = input.find("features"))
      features->fail("an input is features, or tokens of a vocabulary; give one of the two");
    workload.vocabulary = vocabulary->count(2, largest_dimension);
    workload.loss = Loss::cross_entropy;
  } else {
    workload.features = input.require("features", "1024").count(1, largest_dimension);
  }
  return {.width = workload.features, .vocabulary = workload.vocabulary, .sequence = sequence};
}

void read_optimizer(const Node& document, std::int64_t layers, Workload& workload) {
  if (const Node* node = document.find("optimizer")) workload.optimizer = node->choice<Optimizer>();
  const Node* rate = document.find("learning_rate");
  if (rate != nullptr && normalized(rate->scalar()) != "auto")
    workload.learning_rate = rate->positive_number();
  const Node* clip = document.find("clip");
  if (clip != nullptr && !is_off(*clip)) workload.clip = clip->positive_number();
  if (const Node* node = document.find("accumulate"))
    workload.accumulate = node->count(1, most_repeats_of(layers, most_unfolded_passes));
}

std::vector<std::string> read_notes(const Node& list) {
  if (list.kind != Node::Kind::list) return {list.scalar()};
  std::vector<std::string> notes;
  notes.reserve(list.children.size());
  for (const Node& note : list.children) notes.push_back(note.scalar());
  return notes;
}

Workload read_training(const Node& document) {
  document.expect_keys({"batch", "input", "layers", "precision", "loss", "optimizer",
                        "learning_rate", "seed", "pipeline", "kernels", "experiment", "sequence",
                        "clip", "accumulate", "recompute", "notes"});
  Workload workload;
  LayerTally tally = read_input(document, workload);
  workload.layers = read_layers(document.require("layers", "[{linear: 1024}, relu]"), tally);

  read_optimizer(document, tally.layers, workload);
  if (const Node* node = document.find("loss")) {
    workload.loss = node->choice<Loss>();
    if (workload.loss == Loss::cross_entropy && tally.width < 2) {
      node->fail(
          "cross_entropy needs an output for each class, and the model has one; end it "
          "with e.g. \"linear: 10\"");
    }
  }
  if (const Node* node = document.find("recompute")) workload.recompute = node->flag();
  if (const Node* node = document.find("notes")) workload.notes = read_notes(*node);
  if (const Node* section = document.find("pipeline")) {
    section->expect_keys({"prepare", "dispatch", "pinned", "copy_stream", "log_loss_every",
                          "nan_check", "grad_stats"});
    workload.pipeline = read_pipeline(*section, layers_in_step(tally.layers, workload.accumulate));
  }
  return workload;
}

Workload read_standalone(const Node& document, const Node& experiment) {
  document.expect_keys({"experiment", "precision", "seed", "pipeline", "kernels"});
  Workload workload{.precision = Precision::fp32, .experiment = read_experiment(experiment)};
  if (const Node* section = document.find("pipeline")) {
    section->expect_keys({"dispatch", "pinned"});
    workload.pipeline = read_pipeline(*section, 0);
  }
  return workload;
}

Workload read_workload(const Node& document) {
  const Node* experiment = document.find("experiment");
  Workload workload =
      experiment != nullptr ? read_standalone(document, *experiment) : read_training(document);
  if (const Node* node = document.find("seed")) workload.seed = node->count(0, INT32_MAX);
  if (const Node* node = document.find("kernels")) workload.kernels = read_kernels(*node);
  if (const Node* node = document.find("precision")) {
    workload.precision = node->choice<Precision>();
    if (workload.experiment && workload.experiment->on_cpu &&
        workload.precision != Precision::fp32) {
      node->fail(R"(the CPU computes in fp32 alone; write "precision: fp32")");
    }
    if (workload.experiment && workload.precision == Precision::fp8)
      node->fail("fp8 is for a model's linear layers, and an experiment has none; use bf16");
  }
  return workload;
}

// "experiment: sums" is short for "experiment: {kind: sums}", which has room for other keys.
void spell_out_kind(Node& document) {
  for (Node& section : document.children) {
    if (section.key != "experiment" || section.kind != Node::Kind::scalar) continue;
    Node kind = section;
    kind.key = "kind";
    section.kind = Node::Kind::map;
    section.children = {std::move(kind)};
  }
}

void refuse_other_kinds(const Node& document) {
  if (document.kind == Node::Kind::list && !document.children.empty() &&
      document.children.front().find("workloads") != nullptr) {
    document.fail(R"(this is a suite, which "stepcast validate" runs; give one of its workloads)");
  }
  const auto has = [&](const char* key) { return document.find(key) != nullptr; };
  if (has("layers") || has("experiment") || is_model_config(document)) return;
  if (has("title") && has("steps")) document.fail(R"(this is a lesson; "stepcast gui" opens it)");
  if (has("gpu") || has("host"))
    document.fail("this is a machine file; give a workload, and this after --gpu or --host");
}

void drop_format(Node& document) {
  if (document.find("format") == nullptr) return;
  check_format(document, "workload", workload_format_version);
  std::erase_if(document.children, [](const Node& child) { return child.key == "format"; });
}

// A scenario asks more than a workload can hold, so whoever has read it must set it aside.
void drop_scenario(Node& document) {
  const Node* scenario = document.find("scenario");
  if (scenario == nullptr) return;
  if (normalized(scenario->text) != "none") {
    throw InputError(scenario->key_at,
                     "a scenario cannot be used here; give a plain workload, or set this one's "
                     "scenario aside with --set scenario=none");
  }
  std::erase_if(document.children, [](const Node& child) { return child.key == "scenario"; });
}

// Settings of keys that the model depends on change it. The others are returned, for the workload.
std::vector<Setting> replace_config(Node& document, std::span<const Setting> settings,
                                    FrameworkName framework, std::optional<PyTorchModel>& pytorch) {
  const bool is_ours = framework == FrameworkName::stepcast;
  if (!is_ours) document = language_part_of(document);
  Node config = document;
  for (const Setting& setting : settings) apply_setting(config, setting);
  const ConfiguredModel model =
      is_ours ? read_model_config(config) : read_pytorch_config(config, framework);
  pytorch = model.workload.pytorch;

  std::vector<Setting> of_workload;
  for (const Setting& setting : settings) {
    const std::string key = normalized(setting.key.substr(0, setting.key.find('.')));
    if (model.keys.contains(key)) continue;
    if (document.find(key) != nullptr) {
      config.require(key, "").fail(
          fmt::format("{} changes nothing in this model's step; precision, batch and sequence are "
                      "set by those names",
                      key));
    }
    of_workload.push_back(setting);
  }
  const Location file{document.at.source};
  document = parse_document(write_workload(model.workload), file.source);
  place_at(document, file);
  return of_workload;
}

std::string write_training(const Workload& workload) {
  const Pipeline& pipeline = workload.pipeline;
  const bool has_tokens = workload.vocabulary > 0;
  const std::string notes =
      workload.notes.empty() ? "" : fmt::format("notes: {}\n", workload.notes);
  const auto number_or = [](const char* word, std::optional<double> number) {
    return number ? fmt::to_string(*number) : word;
  };
  return notes +
         fmt::format(R"(batch: {}
sequence: {}
input: {{{}: {}}}
layers: {}
loss: {}
optimizer: {}
learning_rate: {}
clip: {}
accumulate: {}
recompute: {}
pipeline:
  prepare: {}
  copy_stream: {}
  log_loss_every: {}
  nan_check: {}
  grad_stats: {}
)",
                     workload.batch, workload.sequence, has_tokens ? "vocabulary" : "features",
                     has_tokens ? workload.vocabulary : workload.features,
                     write_layers(workload.layers), enum_name(workload.loss),
                     enum_name(workload.optimizer), number_or("auto", workload.learning_rate),
                     number_or("none", workload.clip), workload.accumulate, workload.recompute,
                     to_file_text(pipeline.prepare), pipeline.copy_stream, pipeline.log_loss_every,
                     enum_name(pipeline.nan_check), enum_name(pipeline.grad_stats));
}

}  // namespace

Workload parse_workload(const std::string& text, const std::string& source,
                        std::span<const Setting> settings, FrameworkName for_config) {
  Node document = parse_document(text, source);
  refuse_other_kinds(document);
  std::vector of_workload(settings.begin(), settings.end());
  const bool is_config = is_model_config(document);
  const FrameworkName framework = take_framework(of_workload, is_config, for_config);
  std::optional<PyTorchModel> pytorch;
  if (is_config) of_workload = replace_config(document, of_workload, framework, pytorch);
  take_pytorch_settings(of_workload, pytorch);
  for (const Setting& setting : of_workload) {
    if (setting.key == "gpu" || setting.key == "host") {
      throw InputError({as_flags({&setting, 1})},
                       fmt::format("write --{} {}", setting.key, setting.value));
    }
    if (setting.key.starts_with("experiment.")) spell_out_kind(document);
    apply_setting(document, setting);
  }
  drop_format(document);
  drop_scenario(document);
  Workload workload = read_workload(document);
  workload.pytorch = std::move(pytorch);
  if (workload.pytorch) check_for_pytorch(workload, {source});
  return workload;
}

Workload with_settings(const Workload& workload, std::span<const Setting> settings) {
  std::vector others(settings.begin(), settings.end());
  std::optional<PyTorchModel> pytorch = workload.pytorch;
  take_pytorch_settings(others, pytorch);
  Workload changed = parse_workload(write_workload(workload), "the workload", others);
  changed.pytorch = std::move(pytorch);
  if (changed.pytorch) check_for_pytorch(changed, {"the workload"});
  return changed;
}

std::string write_workload(const Workload& workload) {
  // Both beginnings end inside the pipeline section.
  const std::string beginning =
      workload.experiment
          ? fmt::format("experiment: {}\npipeline:\n", write_experiment(*workload.experiment))
          : write_training(workload);
  const Kernels& kernels = workload.kernels;
  return beginning +
         fmt::format(
             "  dispatch: {}\n  pinned: {}\nkernels: {{fuse: {}, epilogues: {}, graph: {}, "
             "multi_tensor: {}, sums: {}, attention: {}, packed_qkv: {}}}\nprecision: {}\nseed: "
             "{}\n",
             to_file_text(workload.pipeline.dispatch), workload.pipeline.pinned,
             enum_name(kernels.fuse), kernels.epilogues, kernels.graph, kernels.multi_tensor,
             enum_name(kernels.sums), enum_name(kernels.attention), kernels.packed_qkv,
             enum_name(workload.precision), workload.seed);
}

}  // namespace stepcast
