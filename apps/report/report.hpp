// report.html: one file that holds its data, its scripts and Chart.js, and asks the network for nothing.
#pragma once

#include <string>
#include <vector>

#include "calib/fit/fit.hpp"
#include "sim/sweep/study.hpp"

namespace joulecast {

std::string sweep_report(const std::string& name, const Study& study);

struct ProgramResult;
struct ProgramPrediction;
std::string program_report(const ProgramResult& result, const ProgramPrediction& predicted);

struct ScheduleScenario;
struct ScheduleStudy;
struct ScheduleSummary;
std::string schedule_report(const std::string& name, const ScheduleScenario& scenario, const ScheduleStudy& study,
                            const ScheduleSummary& summary);

/// `omissions` is a line about the runs that were left out.
std::string validation_report(const std::string& name, const Platform& platform,
                              const std::vector<Comparison>& comparisons, const std::string& omissions);
std::string calibration_report(const std::string& name, const Fit& fit, const std::string& omissions);

}  // namespace joulecast
