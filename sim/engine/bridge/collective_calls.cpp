#include "sim/engine/bridge/collective_calls.hpp"

#include <simgrid/s4u/Actor.hpp>
#include <simgrid/s4u/Semaphore.hpp>

#include "sim/engine/bridge/caller.hpp"
#include "sim/engine/bridge/requests.hpp"

namespace joulecast::bridge {
namespace {

namespace s4u = simgrid::s4u;

/// An actor beside the ranks of a socket. It is used again, for SMPI keeps some memory for each that there ever was.
struct Helper {
  s4u::SemaphorePtr has_task = s4u::Semaphore::create(0);
  std::function<void()> task;
};

void run_beside(std::function<void()> task) {
  static std::map<s4u::Host*, std::vector<std::shared_ptr<Helper>>> by_socket;
  auto& idle = by_socket[s4u::this_actor::get_host()];
  std::shared_ptr<Helper> helper;
  if (idle.empty()) {
    helper = std::make_shared<Helper>();
    s4u::Actor::init("helper", s4u::this_actor::get_host())->set_stacksize(128)->start([helper, &idle] {
      for (;; idle.push_back(helper)) {
        helper->has_task->acquire();
        helper->task();
      }
    });
  } else {
    helper = std::move(idle.back());
    idle.pop_back();
  }
  helper->task = std::move(task);
  helper->has_task->release();
}

class CollectiveRequest final : public Request {
 public:
  explicit CollectiveRequest(Participation part) : Request(false), part_(std::move(part)) {}

 private:
  void begin() override {
    run_beside([this, exchanged = exchanged_] {
      part_.exchange();
      exchanged->release();
    });
  }

  void advance(bool waits) override {
    if (!waits && exchanged_->would_block()) return;
    exchanged_->acquire();
    part_.finish();
    end(empty_status, MPI_SUCCESS);
  }

  Participation part_;
  s4u::SemaphorePtr exchanged_ = s4u::Semaphore::create(0);
};

}  // namespace

MPI_Request open_collective(Participation part) {
  return Request::open(std::make_unique<CollectiveRequest>(std::move(part)));
}

}  // namespace joulecast::bridge
