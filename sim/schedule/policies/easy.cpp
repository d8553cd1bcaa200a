#include "sim/schedule/policies/backfill_queue.hpp"
#include "sim/schedule/policies/policies.hpp"

namespace joulecast {
namespace {

class Easy : public Policy {
 public:
  explicit Easy(Machine& machine) : queue_(machine) {}

  void arrive(int job) override { queue_.add(job); }

  Seconds decide() override {
    queue_.start_jobs();
    return never;
  }

 private:
  BackfillQueue queue_;
};

}  // namespace

PolicyPointer easy_policy(Machine& machine, const Brief& /*brief*/) { return std::make_unique<Easy>(machine); }

}  // namespace joulecast
