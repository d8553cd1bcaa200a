// Starts each job when the log says that it started.
#include "sim/schedule/policies/policies.hpp"

namespace joulecast {
namespace {

class Recorded : public Policy {
 public:
  explicit Recorded(Machine& machine) : machine_(machine) {}

  void arrive(int job) override { starts_.emplace(machine_.logged_start(job), job); }

  Seconds decide() override {
    for (; !starts_.empty() && starts_.top().first <= machine_.now(); starts_.pop())
      machine_.start_regardless(starts_.top().second);
    return starts_.empty() ? never : starts_.top().first;
  }

 private:
  using Start = std::pair<Seconds, int>;

  Machine& machine_;
  std::priority_queue<Start, std::vector<Start>, std::greater<>> starts_;
};

}  // namespace

PolicyPointer recorded_policy(Machine& machine, const Brief& /*brief*/) { return std::make_unique<Recorded>(machine); }

}  // namespace joulecast
