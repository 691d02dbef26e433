#include "sim/import/lift/origins.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include "model/text/words.hpp"
#include "sim/import/names.hpp"

namespace stepcast {
namespace {

constexpr std::string_view autograd = "autograd::engine::evaluate_function: ";
constexpr std::string_view update_mark = "Optimizer.step#";

// Of a range such as "Optimizer.step#AdamW.step".
std::string_view optimizer_in(std::string_view range) {
  range.remove_prefix(update_mark.size());
  return range.substr(0, range.find('.'));
}

bool is_number(std::string_view text) {
  return !text.empty() && text.find_first_not_of("0123456789") == std::string_view::npos;
}

// A dry recording names a module by its path, as "Net.layers.3.mlp". The profiler gives its class
// and a count, as "Linear_12".
std::string path_of_module(std::string_view name, std::string_view outer) {
  const std::size_t count = name.rfind('_');
  if (name.find('.') == std::string_view::npos && count != std::string_view::npos &&
      is_number(name.substr(count + 1)))
    return fmt::format("{}{}{}", outer, outer.empty() ? "" : ".", name.substr(0, count));
  std::vector<std::string> parts = split(name, '.');
  std::ranges::replace_if(parts, is_number, "*");
  return fmt::to_string(fmt::join(parts, "."));
}

// Of each scope that counts: path_within(its name, the path of the nearest such scope around it).
std::unordered_map<ScopeId, NameId> nested_paths(const Trace& trace, Names& names,
                                                 const auto& counts, const auto& path_within) {
  constexpr std::size_t longest_path = 1000;
  std::unordered_map<ScopeId, NameId> paths;
  std::vector<NameId> around(trace.scopes.size(), no_id);
  for (ScopeId id = 0; const Scope& scope : trace.scopes) {
    NameId& path = around[id] = scope.parent != no_id ? around[scope.parent] : no_id;
    if (counts(scope)) {
      const std::string own =
          path_within(names[scope.name], path != no_id ? std::string_view(names[path]) : "");
      if (path == no_id || own.size() <= longest_path) path = names.add(own);
      paths[id] = path;
    }
    ++id;
  }
  return paths;
}

std::unordered_map<ScopeId, NameId> module_paths(const Trace& trace, Names& names) {
  const std::vector<bool> is_module =
      names.each([](const std::string& name) { return name.starts_with(module_mark); });
  if (!contains(is_module, true)) return {};
  return nested_paths(
      trace, names, [&](const Scope& scope) { return is_module[scope.name]; },
      [](std::string_view name, std::string_view outer) {
        return path_of_module(name.substr(module_mark.size()), outer);
      });
}

// An annotation's name has a line of its own, after those of the annotations around it.
std::unordered_map<ScopeId, NameId> annotation_paths(const Trace& trace, Names& names) {
  return nested_paths(
      trace, names,
      [&](const Scope& scope) {
        return scope.kind == Scope::Kind::annotation && !names[scope.name].starts_with(module_mark);
      },
      [](std::string_view name, std::string_view outer) {
        return fmt::format("{}{}{}", outer, outer.empty() ? "" : "\n", name);
      });
}

// Operators share a number until one of them makes a node. Reentrant checkpointing makes nodes
// inside the backward pass, on a thread that has numbers of its own.
std::unordered_map<ScopeId, ScopeId> makers_of_nodes(const Trace& trace) {
  const std::vector<bool> is_node =
      trace.timeline.names.each([](const std::string& name) { return name.starts_with(autograd); });
  std::vector<bool> in_backward(trace.scopes.size());
  std::map<std::tuple<std::int64_t, bool, int>, ScopeId> latest;
  std::unordered_map<ScopeId, ScopeId> makers;
  for (ScopeId id = 0; id < std::ssize(trace.scopes); ++id) {
    const Scope& scope = trace.scopes[id];
    const bool is_nested = scope.parent != no_id && in_backward[scope.parent];
    in_backward[id] = is_node[scope.name] || is_nested;
    if (scope.sequence == no_id) continue;
    const std::tuple key(trace.places[scope.lane].process, is_nested, scope.sequence);
    if (!in_backward[id] || is_aten(trace.timeline.names[scope.name])) latest[key] = id;
    if (const auto maker = latest.find(key); is_node[scope.name] && maker != latest.end())
      makers[id] = maker->second;
  }
  return makers;
}

}  // namespace

std::string_view label_of(const Origin& origin) {
  if (origin.name.starts_with("triton_")) return compiled_operator;
  if (origin.op == "aten::_local_scalar_dense") return item_call;
  return is_aten(origin.op) ? origin.op : origin.short_name;
}

OriginReader::OriginReader(const Trace& trace, Names& names)
    : trace_(trace),
      names_(names),
      modules_(module_paths(trace, names)),
      annotations_(annotation_paths(trace, names)) {
  of_name_ = names.each([](const std::string& name) {
    return NameFacts{.phase = phase_named(name),
                     .is_own_python = mentions(name, {".py("}) && !name.starts_with("torch/") &&
                                      !mentions(name, {"/torch/"}),
                     .is_compiled = is_compiled_region(name)};
  });
  const bool has_python = contains(trace.scopes, Scope::Kind::python, &Scope::kind);
  if (has_python || !trace.operands.empty()) makers_ = makers_of_nodes(trace);
}

void OriginReader::add_place(ScopeId innermost, Origin& origin) const {
  for (ScopeId id = innermost; id != no_id && (origin.source.empty() || origin.module.empty());) {
    const Scope& scope = trace_.scopes[id];
    if (origin.source.empty() && of_name_[scope.name].is_own_python)
      origin.source = names_[scope.name];
    if (const auto path = modules_.find(id); origin.module.empty() && path != modules_.end())
      origin.module = names_[path->second];
    const auto maker = makers_.find(id);
    id = maker != makers_.end() ? maker->second : scope.parent;
  }
}

Origin OriginReader::origin_of(EventId call, NameId name) const {
  if (of_name_[name].short_name.empty())
    of_name_[name].short_name = short_kernel_name(names_[name]);
  Origin origin{.name = names_[name], .short_name = of_name_[name].short_name};
  if (call == no_id) return origin;

  add_place(trace_.facts[call].scope, origin);
  // Only where gradients are being recorded does an operator get a number.
  bool records_gradients = false;
  bool is_in_node = false;
  for (ScopeId id = trace_.facts[call].scope; id != no_id; id = trace_.scopes[id].parent) {
    const Scope& scope = trace_.scopes[id];
    const std::string_view scope_name = names_[scope.name];
    origin.is_compiled = origin.is_compiled || of_name_[scope.name].is_compiled;
    if (scope.kind == Scope::Kind::annotation && origin.annotations.empty() &&
        annotations_.contains(id))
      origin.annotations = names_[annotations_.at(id)];
    if (scope_name.starts_with(update_mark)) origin.optimizer = optimizer_in(scope_name);
    if (scope.kind != Scope::Kind::op || origin.is_recomputed) continue;
    if (of_name_[scope.name].phase == Phase::backward && !is_aten(scope_name)) {
      origin.is_recomputed = records_gradients && !is_in_node;
      if (origin.is_recomputed) continue;
      is_in_node = true;
    }
    records_gradients = records_gradients || scope.sequence != no_id;
    if (const auto maker = makers_.find(id); maker != makers_.end() && origin.maker == no_id)
      origin.maker = maker->second;
    const AtenOperator*& aten = of_name_[scope.name].aten;
    if (aten == nullptr) aten = &aten_operator(names_[scope.name]);
    origin.statement = names_[scope.name];
    origin.aten_statement = aten;
    origin.statement_number = id;
    if (origin.invocation != no_id) continue;
    origin.op = origin.statement;
    origin.aten = aten;
    origin.invocation = id;
  }
  if (origin.statement.starts_with(autograd)) origin.statement.remove_prefix(autograd.size());
  return origin;
}

std::optional<Phase> OriginReader::phase_of(EventId call) const {
  std::optional<Phase> phase;
  for (ScopeId id = trace_.facts[call].scope; id != no_id; id = trace_.scopes[id].parent) {
    const Scope& scope = trace_.scopes[id];
    if (scope.kind == Scope::Kind::python || !of_name_[scope.name].phase) continue;
    // A hook may run an optimizer inside the backward pass.
    if (phase != Phase::backward) phase = of_name_[scope.name].phase;
  }
  return phase;
}

}  // namespace stepcast
