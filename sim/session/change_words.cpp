#include "sim/session/change_words.hpp"

#include <fmt/format.h>

#include <set>

#include "model/error.hpp"
#include "model/ranges.hpp"
#include "model/text/suggest.hpp"
#include "model/text/words.hpp"
#include "sim/session/remedies.hpp"

namespace stepcast {
namespace {

// Beyond this, a number is more likely a size than a factor.
constexpr double largest_factor = 1000;

constexpr std::string_view kernel_prefix = "kernel:";

// The number in "2x", "0.5 X", "2×" or "2".
std::optional<double> number_in(std::string_view typed) {
  std::string text = normalized(typed);
  for (const std::string_view times : {"x", "×"}) {
    if (!text.ends_with(times)) continue;
    text = trimmed(text.substr(0, text.size() - times.size()));
    break;
  }
  return parse_number<double>(text);
}

// The name that the text begins with, spelled as a Change is.
std::string first_name_in(std::string_view text) {
  std::string name = normalized(text.substr(0, text.find_first_of("=:+,")));
  std::ranges::replace(name, '_', '-');
  return name;
}

// Whether a number follows any equals sign, up to the next plus or the end.
bool holds_factor(std::string_view text) {
  const std::size_t equals = text.find('=');
  if (equals == std::string_view::npos) return false;
  text.remove_prefix(equals + 1);
  return number_in(text.substr(0, text.find('+'))) || holds_factor(text);
}

// A pattern such as "tile<n=4,m=8>" goes on past what looks like a factor, unless a change follows.
bool is_inside_pattern(const std::string& before, std::string_view after) {
  const std::string text = normalized(before);
  const std::size_t pattern = text.rfind(kernel_prefix);
  if (pattern == std::string::npos) return false;
  if (!holds_factor(std::string_view(text).substr(pattern))) return true;
  const std::string next = first_name_in(after);
  return after.find('=') != std::string_view::npos && next != "none" && !enum_cast<Change>(next);
}

// People know a change by its name in PyTorch, such as "compile" or "autocast".
std::string_view as_known(std::string_view name) {
  if (name == "compile") return enum_name(Change::fuse);
  const auto mentions_it = [&](const Remedy& remedy) {
    return name.size() > 4 && remedy.code.find(name) != std::string_view::npos;
  };
  const auto remedy = std::ranges::find_if(remedies(), mentions_it);
  return remedy != remedies().end() ? enum_name(remedy->change) : name;
}

// Gathers changes, a word at a time.
class WordReader {
 public:
  const Changes& changes() const { return changes_; }

  void read(const std::string& word) {
    word_ = word;
    const std::string name = first_name_in(word);
    const std::optional<Change> change = enum_cast<Change>(name);
    if (!change)
      fail(fmt::format("unknown change \"{}\"; {}", name,
                       suggest(as_known(name), enum_names<Change>())));

    switch (*change) {
      case Change::batch: set_factor(changes_.batch, "batch=2x"); break;
      case Change::precision: read_precision(); break;
      case Change::recompute: read_recompute(); break;
      case Change::prepare: read_prepare(); break;
      case Change::host: set_factor(changes_.host_speed, "host=2x"); break;
      case Change::kernel: read_kernel(); break;
      default: read_switch(*change);
    }
  }

 private:
  [[noreturn]] void fail(const std::string& problem) const {
    throw InputError({"--what-if " + word_}, problem);
  }

  [[noreturn]] void contradict(const std::string& earlier) const {
    fail(
        fmt::format("this contradicts {}; keep one, or try both with \"stepcast sweep\"", earlier));
  }

  // A kernel's pattern may hold an equals sign too, so the last one counts.
  std::string value() const {
    const std::size_t equals = word_.rfind('=');
    return equals == std::string::npos ? "" : normalized(word_.substr(equals + 1));
  }

  double factor(std::string_view example) const {
    const std::optional<double> number = number_in(value());
    if (!number) fail(fmt::format("this needs a factor; write e.g. {}", example));
    if (*number >= 1 / largest_factor && *number <= largest_factor) return *number;
    fail(fmt::format(
        "a factor is a multiple of what the job has now, from {}x to {}x; write e.g. {}",
        1 / largest_factor, largest_factor, example));
  }

  void set_factor(double& known, std::string_view example) {
    const double typed = factor(example);
    const bool is_new = with_factors_.insert(normalized(word_.substr(0, word_.rfind('=')))).second;
    if (!is_new && known != typed) contradict(fmt::format("the {}x before it", known));
    known = typed;
  }

  void read_switch(Change change) {
    if (word_.find_first_of("=:") != std::string::npos)
      fail(fmt::format("this change takes no value; write --what-if {}", enum_name(change)));
    changes_.*switch_of(change) = true;
  }

  void read_precision() {
    using enum DType;
    const std::optional<DType> precision = enum_cast<DType>(value());
    if (!contains(std::array{tf32, bf16, fp16, fp8}, precision))
      fail(
          "there is no such change; write precision=tf32, precision=bf16, precision=fp16 or "
          "precision=fp8");
    if (changes_.precision && changes_.precision != precision)
      contradict(fmt::format("precision={}", enum_name(*changes_.precision)));
    changes_.precision = precision;
  }

  void read_recompute() {
    const std::string typed = value();
    Recompute wanted = Recompute::full;
    if (contains(names("false", "off", "no"), typed)) {
      wanted = Recompute::none;
    } else if (typed == "selective") {
      wanted = Recompute::selective;
    } else if (!contains(names("", "true", "on", "yes"), typed)) {
      fail("there is no such change; write recompute, recompute=false or recompute=selective");
    }
    if (changes_.recompute && changes_.recompute != wanted)
      contradict(fmt::format("recompute={}", setting_for(*changes_.recompute)));
    changes_.recompute = wanted;
  }

  void read_prepare() {
    if (value() == "overlap") {
      changes_.prepare_overlap = true;
    } else {
      set_factor(changes_.prepare_speed, "prepare=2x, or prepare=overlap");
    }
  }

  void read_kernel() {
    const std::size_t colon = word_.find_first_of("=:");
    const std::size_t equals = word_.rfind('=');
    const bool is_whole = equals != std::string::npos && word_[colon] == ':';
    const std::string pattern =
        is_whole ? trimmed(word_.substr(colon + 1, equals - colon - 1)) : "";
    if (pattern.empty())
      fail("this needs part of the kernels' name, and a factor; write e.g. kernel:layernorm=2x");

    auto known =
        std::ranges::find(changes_.kernels, normalized(pattern),
                          [](const KernelSpeed& each) { return normalized(each.pattern); });
    if (known == changes_.kernels.end()) known = changes_.kernels.insert(known, {pattern});
    set_factor(known->factor, "kernel:layernorm=2x");
  }

  std::string word_;
  Changes changes_;
  std::set<std::string> with_factors_;  // such as "batch", once it has one
};

}  // namespace

std::vector<std::string> split_changes(std::string_view text, char separator) {
  return split(text, separator, std::not_fn(is_inside_pattern));
}

Changes parse_changes(std::span<const std::string> words) {
  WordReader reader;
  for (const std::string& typed : words) {
    for (const std::string& joined : split_changes(typed, ',')) {
      for (const std::string& word : split_changes(joined, '+')) {
        if (normalized(word) != "none") reader.read(word);
      }
    }
  }
  return reader.changes();
}

Changes with_words(const Changes& changes, const std::vector<std::string>& words) {
  std::vector<std::string> all = words_of(changes);
  append(all, words);
  return parse_changes(all);
}

std::vector<std::string> words_of(const Changes& changes, Change change) {
  std::vector<std::string> words;
  const auto add_factor = [&](double factor) {
    if (factor != 1) words.push_back(fmt::format("{}={}x", enum_name(change), factor));
  };
  switch (change) {
    case Change::batch: add_factor(changes.batch); break;
    case Change::precision:
      if (changes.precision)
        words.push_back(fmt::format("precision={}", enum_name(*changes.precision)));
      break;
    case Change::recompute:
      if (changes.recompute)
        words.push_back(changes.recompute == Recompute::full
                            ? "recompute"
                            : fmt::format("recompute={}", setting_for(*changes.recompute)));
      break;
    case Change::prepare:
      if (changes.prepare_overlap) words.emplace_back("prepare=overlap");
      add_factor(changes.prepare_speed);
      break;
    case Change::host: add_factor(changes.host_speed); break;
    case Change::kernel:
      for (const auto& [pattern, factor] : changes.kernels)
        words.push_back(fmt::format("{}{}={}x", kernel_prefix, pattern, factor));
      break;
    default:
      if (changes.*switch_of(change)) words.emplace_back(enum_name(change));
  }
  return words;
}

std::vector<std::string> words_of(const Changes& changes) {
  std::vector<std::string> words;
  for (const Change change : enum_values<Change>()) append(words, words_of(changes, change));
  return words;
}

}  // namespace stepcast
