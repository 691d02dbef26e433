#pragma once

#include "cli/arguments.hpp"
#include "model/fit/calibration.hpp"
#include "report/page/page.hpp"
#include "report/report.hpp"
#include "sim/session/validation.hpp"

namespace stepcast {

void run_predict(const Arguments& arguments);
void run_record(const Arguments& arguments);
void run_fit(const Arguments& arguments);
void run_advise(const Arguments& arguments);
void run_sweep(const Arguments& arguments);
void run_plan(const Arguments& arguments);
void run_diff(const Arguments& arguments);
void run_gpus(const Arguments& arguments);
void run_inspect(const Arguments& arguments);
void run_compare_against(const Arguments& arguments);
void run_ops(const Arguments& arguments);
void run_compare(const Arguments& arguments);
void run_calibrate_from(const Arguments& arguments);
void run_validate_from(const Arguments& arguments);

// These need a GPU, and are part of stepcast-cuda alone.
void run_measure(const Arguments& arguments);
void run_validate(const Arguments& arguments);
void run_calibrate(const Arguments& arguments);

// What `predict` prints.
Report predicted_report(const Subject& subject, const Arguments& arguments);

// What `advise` prints.
Plan advice_for(const Subject& subject, const Arguments& arguments);

// The page of both, with the input's own measurement if it has one.
Page forecast_page(const Subject& subject, const Report& forecast, const Plan& plan,
                   const Arguments& arguments);

// Reports on the trials. Throws a CheckFailed if one is beyond --max-error.
void report_validation(const Trials& trials, const Arguments& arguments);

// Fits the readings, saves the machine file, and reports. Returns that file's text.
std::string fit_and_report(Readings readings, const Arguments& arguments);

// What `compare` prints, and `measure` after it has measured.
void print_comparison(const Input& input, const Arguments& arguments);

}  // namespace stepcast
