target_sources(stepcast_sim PRIVATE
  ../analysis/critical_path.cpp
  advice.cpp
  axes.cpp
  changes.cpp
  choices.cpp
  combinations.cpp
  faster_host.cpp
  forecast_file.cpp
  missing_types.cpp
  remedies.cpp
  saving.cpp
  scenario_file.cpp
  subject.cpp
  sweep.cpp
  workload_evidence.cpp
  workload_job.cpp
  workload_options.cpp)
