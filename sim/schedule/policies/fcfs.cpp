// First come, first served: no job passes another.
#include "sim/schedule/policies/policies.hpp"

namespace joulecast {
namespace {

class Fcfs : public Policy {
 public:
  explicit Fcfs(Machine& machine) : machine_(machine) {}

  void arrive(int job) override { arrived_ = job + 1; }

  Seconds decide() override {
    while (next_ < arrived_ && machine_.free().holds(machine_.need(next_))) machine_.start(next_++);
    return never;
  }

 private:
  Machine& machine_;
  int arrived_ = 0;
  int next_ = 0;
};

}  // namespace

PolicyPointer fcfs_policy(Machine& machine, const Brief& /*brief*/) { return std::make_unique<Fcfs>(machine); }

}  // namespace joulecast
