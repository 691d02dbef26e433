#include "backend/fused/compiler.hpp"

#include <fmt/format.h>
#include <nvrtc.h>

#include <array>
#include <memory>

#include "backend/clock.hpp"
#include "model/text/read_file.hpp"
#include "sim/io/files.hpp"

namespace stepcast {
namespace {

void check(nvrtcResult status) {
  if (status != NVRTC_SUCCESS)
    throw std::runtime_error(fmt::format("NVRTC: {}", nvrtcGetErrorString(status)));
}

std::string fetch_text(nvrtcProgram program, const auto& get_size, const auto& get_text) {
  std::size_t size = 0;
  check(get_size(program, &size));
  std::string text(size, '\0');
  check(get_text(program, text.data()));
  return text;
}

// A file holds its whole key and then the code, under gzip's checksum. So neither a clash of
// hashes nor a damaged file can load the wrong code.
std::optional<std::string> read_cached(const std::filesystem::path& file, const std::string& key) {
  try {
    const std::string content = read_bytes(file.string());
    if (content.starts_with(key)) return content.substr(key.size());
    return std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void try_to_cache(const std::filesystem::path& file, const std::string& content) {
  std::error_code ignored;
  std::filesystem::create_directories(file.parent_path(), ignored);
  std::filesystem::remove(file, ignored);  // a damaged one has been read, so it counts as an input
  try {
    write_file(file.string(), content);
  } catch (const InputError&) {
    return;  // it is compiled again next time
  }
}

}  // namespace

Compiler::Compiler(int compute_capability, std::filesystem::path cache)
    // Only 90a has Hopper's own Tensor Core instructions.
    : architecture_(fmt::format("--gpu-architecture=sm_{}{}", compute_capability,
                                compute_capability == 90 ? "a" : "")),
      cache_folder_(std::move(cache)) {}

std::string Compiler::machine_code(const std::string& source) {
  int major = 0;
  int minor = 0;
  check(nvrtcVersion(&major, &minor));
  const std::string key =
      fmt::format("NVRTC {}.{} {} {}\n{}", major, minor, architecture_, source.size(), source);
  const std::filesystem::path file =
      cache_folder_ / fmt::format("{:016x}.cubin.gz", std::hash<std::string>{}(key));
  if (auto cached = cache_folder_.empty() ? std::nullopt : read_cached(file, key)) {
    ++work_done_.cached;
    return std::move(*cached);
  }

  std::string code;
  work_done_.time += time_of([&] { code = compile(source); });
  ++work_done_.compiled;
  if (!cache_folder_.empty()) try_to_cache(file, key + code);
  return code;
}

std::string Compiler::compile(const std::string& source) const {
  nvrtcProgram program = nullptr;
  check(nvrtcCreateProgram(&program, source.c_str(), "fused.cu", 0, nullptr, nullptr));
  const std::unique_ptr<nvrtcProgram, decltype(&nvrtcDestroyProgram)> owner(&program,
                                                                            nvrtcDestroyProgram);
  const std::array options{architecture_.c_str(), "--std=c++20",
                           "--device-as-default-execution-space"};
  if (nvrtcCompileProgram(program, options.size(), options.data()) != NVRTC_SUCCESS) {
    throw std::runtime_error("NVRTC: " +
                             fetch_text(program, nvrtcGetProgramLogSize, nvrtcGetProgramLog));
  }
  return fetch_text(program, nvrtcGetCUBINSize, nvrtcGetCUBIN);
}

}  // namespace stepcast
