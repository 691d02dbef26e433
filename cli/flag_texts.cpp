#include "cli/flag_texts.hpp"

#include "model/workload/throughput.hpp"
#include "sim/session/change_words.hpp"

namespace stepcast {

void read_flag_values(const FlagTexts& texts, Arguments& arguments) {
  arguments.choices.overrides.settings = mapped(texts.settings, parse_setting);
  if (!texts.gpus.empty())
    arguments.choices.overrides.settings.push_back({"cluster.gpus", texts.gpus});
  if (arguments.verb == Verb::ops || arguments.verb == Verb::calibrate ||
      arguments.verb == Verb::record)
    arguments.choices.overrides.refuse_workload_settings(
        "this command has no workload; set a parameter such as gpu.sms=66");
  arguments.choices.changes = parse_changes(texts.what_ifs);
  arguments.axes = parse_axes(texts.axes);
  arguments.prices = parse_prices(texts.prices);
  if (const std::optional<std::string>& text = texts.measured_step)
    arguments.trace.measured_step = parse_measured_step(*text, {"--measured-step " + *text});

  const std::string duration =
      texts.duration.empty() ? usual_duration(arguments.verb) : texts.duration;
  arguments.duration = parse_quantity<Seconds>(duration, "the duration", {"--duration"});
  if (!texts.tokens.empty())
    arguments.tokens = parse_tokens(texts.tokens, {"--tokens " + texts.tokens});
  if (!texts.fail_above.empty())
    arguments.fail_above = parse_quantity<Share>(texts.fail_above, "the change", {"--fail-above"});
  if (!texts.max_error.empty())
    arguments.max_error = parse_quantity<Share>(texts.max_error, "the error", {"--max-error"});
}

}  // namespace stepcast
