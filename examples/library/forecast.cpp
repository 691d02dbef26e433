// Forecasts one step on several GPUs, with stepcast as a library.

#include <iostream>

#include "model/machine/machine_file.hpp"
#include "model/workload/workload_file.hpp"
#include "sim/lower.hpp"
#include "sim/predict.hpp"

int main() try {
  using namespace stepcast;
  const Workload workload = parse_workload(R"(
batch: 8192
input: {features: 1024}
layers: [{repeat: 4, layers: [{linear: 4096}, gelu]}, {linear: 128}]
pipeline: {pinned: true}
)",
                                           "the example");
  const Program program = lower(workload);
  for (const char* gpu : {"a100", "h100", "b200"}) {
    const Prediction prediction = predict(program, {load_gpu(gpu), load_host("h100")});
    std::cout << gpu << ": " << to_text(prediction.breakdown.step) << " a step\n";
  }
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
