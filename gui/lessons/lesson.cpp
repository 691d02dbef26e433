#include "gui/lessons/lesson.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "model/files/input_paths.hpp"
#include "model/text/read_file.hpp"
#include "model/text/words.hpp"
#include "sim/io/paths.hpp"

namespace stepcast {
namespace {

constexpr int lesson_format = 1;
constexpr const char* textbook_machine = "h100-textbook";

// A list with a limit, which is what has room on a screen.
std::span<const Node> few_items(const Node& parent, std::string_view key, std::size_t most) {
  const std::span<const Node> items = items_of(parent.find(key));
  if (items.size() > most) items[most].fail(fmt::format("{} has room for only {}", key, most));
  return items;
}

std::string without_last_newline(std::string text) {
  return text.erase(text.find_last_not_of('\n') + 1);
}

void read_illustration(const Node& node, LessonStep& step) {
  if (const Node* view = node.find("view")) step.illustration = view->choice<Illustration>();
  if (const Node* cycles = node.find("cycles")) step.cycles = static_cast<int>(cycles->count(1, 3));
  if (const Node* playhead = node.find("playhead")) {
    step.playhead = playhead->quantity<Share>();
    if (step.playhead.value > 1) playhead->fail("playhead is at most 100%");
  }
  if (const Node* numbers = node.find("number_steps")) step.numbers_steps = numbers->flag();
  if (const Node* traffic = node.find("traffic")) step.traffic = traffic->choice<MemoryLevel>();
}

class LessonReader {
 public:
  Lesson read(const Node& root) {
    // The format comes first: a newer one may have keys that this does not know.
    if (const Node* format = root.find("format"); format && format->count(1, 1000) > lesson_format)
      format->fail("this lesson is in a newer format; update stepcast");
    root.expect_keys({"format", "title", "order", "scenarios", "steps"});
    root.require("format", "1");
    if (const Node* order = root.find("order")) order->positive_number();

    Lesson lesson{.title = root.require("title", "Syncs").scalar()};
    const Node& scenarios = root.require("scenarios", "{before: {workload: mlp.yaml}}");
    if (scenarios.kind != Node::Kind::map)
      scenarios.fail("scenarios holds names, such as \"before: {workload: mlp.yaml}\"");
    for (const Node& scenario : scenarios.children) read_exhibit(scenario);

    const Node& steps = root.require("steps", "[{title: Look, text: ..., show: before}]");
    for (const Node& step : items_of(&steps)) lesson.steps.push_back(read_step(step));
    if (lesson.steps.empty()) steps.fail("a lesson needs a step");
    lesson.metrics = std::move(metrics_);
    for (const auto& [path, source] : sources_) lesson.files.push_back(path);
    return lesson;
  }

 private:
  const Source& source_at(const Node& file) {
    const std::string path =
        std::filesystem::path(path_named_in(file.at.source, file.scalar())).lexically_normal();
    if (!sources_.contains(path)) read_at(file, [&] { sources_.emplace(path, open_source(path)); });
    const Source& source = sources_.at(path);
    if (source.is_trace || (source.recording != nullptr) != (file.key == "capture"))
      file.fail(fmt::format("{} is not a {}", file.text, file.key));
    return source;
  }

  void read_exhibit(const Node& node) {
    const Node* capture = node.find("capture");
    capture != nullptr ? node.expect_keys({"capture", "label"})
                       : node.expect_keys({"workload", "capture", "label", "set", "what_if"});
    constexpr std::string_view letters = "abcdefghijklmnopqrstuvwxyz_0123456789";
    if (node.key == live_name || node.key.find_first_not_of(letters) != std::string::npos ||
        node.key.find_first_not_of("0123456789") != 0) {
      throw InputError(node.key_at,
                       "a scenario's name starts with a letter, has only letters, "
                       "digits and _, and is not \"live\"");
    }

    const Node* label = node.find("label");
    Exhibit exhibit{
        .name = node.key,
        .label = label != nullptr ? label->scalar() : node.key,
        .source = source_at(capture != nullptr ? *capture : node.require("workload", "mlp.yaml"))};
    if (capture == nullptr) exhibit.choices.overrides = {textbook_machine, textbook_machine};
    const Adjustment adjustment = read_adjustment(node);
    exhibit.predicted =
        run_of(report_of(forecast_at(node, exhibit.source, exhibit.choices, adjustment)));
    exhibit.choices = adjusted(exhibit.choices, adjustment);

    add_predicted(metrics_, node.key, *exhibit.predicted);
    if (capture != nullptr) add_measured(metrics_, node.key, *exhibit.source.recording);
    exhibits_.push_back(std::make_shared<Exhibit>(std::move(exhibit)));
  }

  SharedExhibit exhibit_named(const Node& node) const {
    const auto name_of = [](const SharedExhibit& exhibit) -> std::string_view {
      return exhibit->name;
    };
    if (const auto* found = find_in(exhibits_, normalized(node.scalar()), name_of)) return *found;
    const auto known = mapped(exhibits_, name_of);
    node.fail(fmt::format("unknown scenario \"{}\"; {}", node.text, suggest(node.text, known)));
  }

  SharedExhibit workload_named(const Node& node) const {
    SharedExhibit exhibit = exhibit_named(node);
    if (exhibit->is_capture()) node.fail(node.key + " takes a workload, and this is a capture");
    return exhibit;
  }

  Passage read_passage(const Node& node) const {
    Passage passage{without_last_newline(node.scalar()), node.at};
    filled(passage, metrics_);
    return passage;
  }

  void read_shown(const Node& node, LessonStep& step) const {
    const Node& show = node.require("show", "before");
    for (const Node& name : few_items(node, "show", 4)) step.shown.push_back(exhibit_named(name));
    const auto captures = std::ranges::count_if(step.shown, &Exhibit::is_capture);
    if (step.shown.empty() || (step.shown.size() > 1 && captures != std::ssize(step.shown)))
      show.fail("show takes one workload, or else captures");
    for (const char* key : {"against", "alongside", "question", "controls", "readouts"}) {
      if (const Node* extra = node.find(key); extra != nullptr && captures > 0)
        throw InputError(extra->key_at, extra->key + " needs a step that shows a workload");
    }
    if (const Node* against = node.find("against")) step.against = workload_named(*against);
    if (const Node* alongside = node.find("alongside")) {
      if (step.against || node.find("question") != nullptr)
        alongside->fail("alongside takes the place of against, and of a question");
      step.against = workload_named(*alongside);
      step.is_alongside = true;
    }
  }

  void read_quiz(const Node& node, LessonStep& step) const {
    node.expect_keys({"ask", "answers", "outcome", "reason"});
    Quiz quiz{.ask = read_passage(node.require("ask", "How long will a step take?")),
              .outcome = workload_named(node.require("outcome", "after")),
              .reason = read_passage(node.require("reason", "The CPU was not the limit."))};
    const Node& answers = node.require("answers", "[{text: Less, if: after.step < before.step}]");
    for (const Node& answer : few_items(node, "answers", 4)) {
      answer.expect_keys({"text", "if"});
      const Node& condition = answer.require("if", "after.step < before.step");
      quiz.guesses.push_back({read_passage(answer.require("text", "Less")),
                              judge({condition.scalar(), condition.at}, metrics_).holds});
    }
    if (quiz.guesses.size() < 2) answers.fail("a question needs two answers or more");
    if (const auto right = std::ranges::count(quiz.guesses, true, &Guess::is_right); right != 1)
      warn(step, answers, fmt::format("{} of these answers hold, and just one should", right));
    step.quiz = std::move(quiz);
  }

  LessonStep read_step(const Node& node) {
    node.expect_keys({"title", "text", "code", "show", "against", "alongside", "number_steps",
                      "view", "traffic", "cycles", "playhead", "readouts", "question", "controls",
                      "claims"});
    LessonStep step{.title = node.require("title", "The queue").scalar()};
    read_shown(node, step);
    const Exhibit& shown = *step.shown.front();
    add_predicted(metrics_, live_name, *shown.predicted);

    if (const Node* text = node.find("text")) step.text = read_passage(*text);
    if (const Node* code = node.find("code")) step.code = without_last_newline(code->scalar());
    read_illustration(node, step);
    if (const Node* question = node.find("question")) read_quiz(*question, step);
    for (const Node& readout : few_items(node, "readouts", 2)) {
      readout.expect_keys({"label", "value"});
      step.readouts.push_back({readout.require("label", "Kernels").scalar(),
                               read_passage(readout.require("value", "'{live.kernels}'"))});
    }
    const Exhibit& controlled = step.quiz ? *step.quiz->outcome : shown;
    for (const Node& control : few_items(node, "controls", 2))
      step.controls.push_back(read_control(control, controlled.source, controlled.choices));
    for (const Node& claim : items_of(node.find("claims"))) check_claim(claim, step);
    return step;
  }

  void check_claim(const Node& node, LessonStep& step) const {
    const Judgement judgement = judge(step.claims.emplace_back(node.scalar(), node.at), metrics_);
    if (!judgement.holds)
      warn(step, node,
           fmt::format("\"{}\" does not hold: it says {}", node.text, judgement.working));
  }

  static void warn(LessonStep& step, const Node& node, const std::string& problem) {
    const std::string file = file_name_of(node.at.source);
    step.warnings.push_back(fmt::format("{}:{}: warning: {}", file, node.at.line, problem));
  }

  std::map<std::string, Source> sources_;
  std::vector<SharedExhibit> exhibits_;
  Metrics metrics_;
};

}  // namespace

Lesson read_lesson(const std::filesystem::path& path) {
  return LessonReader().read(parse_document(read_file(path.string()), path.string()));
}

}  // namespace stepcast
