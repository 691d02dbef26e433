#pragma once

// What PyTorch's and the libraries' names tell.

#include <initializer_list>
#include <string_view>

#include "sim/lift/job.hpp"

namespace stepcast {

// Whether any of the parts occurs in the name.
bool mentions(std::string_view name, std::initializer_list<std::string_view> parts);

// Such as "add" for "aten::add_" and for "aten::_foreach_add".
std::string_view bare_name(std::string_view op);

// Goes by the operator where there is one, and otherwise by the kernel's name.
KernelFamily family_of(std::string_view op, std::string_view kernel);

// A kernel's name without its namespaces, template arguments and parameters.
std::string_view short_kernel_name(std::string_view kernel);

// The phase that a scope of this name sets for what is inside it, if it sets one.
std::optional<Phase> phase_named(std::string_view scope);

}  // namespace stepcast
