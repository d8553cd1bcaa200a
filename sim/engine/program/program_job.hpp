// A run of a user's program, in the process that "joulecast run" has started. All ranks share this object.
#pragma once

#include <deque>
#include <string>
#include <vector>

#include "sim/engine/program/program.hpp"
#include "sim/engine/program/program_rank.hpp"
#include "sim/io/program_json.hpp"
#include "sim/io/smpi_files.hpp"

namespace joulecast {

/// Reads the request, simulates the program that `load` gives, answers, and ends the process.
struct LoadedProgram {
  void* handle;  // as from dlopen
  void* main;
};
[[noreturn]] void simulate_program(const std::function<LoadedProgram()>& load,
                                   const std::vector<std::string>& arguments);

class ProgramJob {
 public:
  ProgramJob(const Program& program, const ProgramRun& run, const PlacedPlatform& placed);

  /// Null before it exists.
  static ProgramJob* current();
  /// Answers that the run was cut short, and ends the process.
  [[noreturn]] static void fail(std::string cause, int status);

  [[nodiscard]] const Program& program() const { return program_; }
  [[nodiscard]] const ProgramRun& run() const { return run_; }
  Cluster& cluster() { return cluster_; }
  Billing& billing() { return billing_; }
  /// Its calls are in the order of the bridge's functions.
  ProgramPrediction& account() { return account_; }
  std::deque<ProgramRank>& ranks() { return ranks_; }

  /// The ranks whose time passes in computation or in sleep.
  void count_working(int change) { working_ += change; }
  void note_progress() { idle_polls_ = 0; }
  /// For a rank that only polls: whether a rank works or a message travels. If that stays false, it is a deadlock.
  bool has_news_coming();
  [[noreturn]] void report_deadlock() const;

  /// The last rank to end answers, and ends the process.
  [[noreturn]] void end(ProgramRank& rank, int status);

 private:
  [[noreturn]] void finish();

  const Program& program_;
  ProgramRun run_;
  Cluster cluster_;
  Billing billing_;
  ProgramPrediction account_;
  std::deque<ProgramRank> ranks_;
  std::vector<simgrid::s4u::Link*> links_;
  int working_ = 0;
  long idle_polls_ = 0;
  Seconds idle_since_;
  int ended_ = 0;
  Seconds sum_of_ends_;
};

}  // namespace joulecast
