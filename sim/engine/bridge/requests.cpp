#include "sim/engine/bridge/requests.hpp"

#include <algorithm>
#include <bit>
#include <span>
#include <utility>
#include <vector>

#include "sim/engine/bridge/caller.hpp"

namespace joulecast::bridge {
namespace {

MPI_Status* item(MPI_Status* statuses, int index) {
  return statuses == MPI_STATUSES_IGNORE ? MPI_STATUS_IGNORE : statuses + index;
}

bool has_ended(MPI_Request handle) { return Request::active(handle) == nullptr || Request::of(handle)->test(); }

int flag_of(bool is_found) {
  if (!is_found) caller().host->found_nothing(false);
  return is_found ? 1 : 0;
}

/// Until one of the active requests is done; false if there are none.
bool wait_for_one(std::span<MPI_Request> handles) {
  std::vector<Request*> active;
  for (MPI_Request handle : handles) {
    if (Request* const request = Request::active(handle)) active.push_back(request);
  }
  if (active.empty() || std::ranges::any_of(active, &Request::is_done)) return !active.empty();
  if (active.size() == 1) {
    active.front()->wait();
  } else if (std::ranges::contains(active, MPI_REQUEST_NULL, &Request::in_smpi)) {
    while (std::ranges::none_of(active, &Request::test)) caller().host->found_nothing(true);
  } else {
    std::vector<MPI_Request> own(active.size());
    std::ranges::transform(active, own.begin(), &Request::in_smpi);
    int index = 0;
    MPI_Status status = empty_status;
    const int error = PMPI_Waitany(static_cast<int>(own.size()), own.data(), &index, &status);
    if (index != MPI_UNDEFINED) active[index]->end(status, error);
    // It tells of no request that was cancelled.
    if (index == MPI_UNDEFINED && std::ranges::none_of(active, &Request::test)) active.front()->wait();
  }
  return true;
}

template <class IsDone>
int hand_over_first(std::span<MPI_Request> handles, int* index, MPI_Status* status, const IsDone& is_done) {
  const auto found = std::ranges::find_if(
      handles, [&](MPI_Request each) { return Request::active(each) && std::invoke(is_done, Request::of(each)); });
  *index = found == handles.end() ? MPI_UNDEFINED : static_cast<int>(found - handles.begin());
  MPI_Request none = MPI_REQUEST_NULL;
  return Request::hand_over(found == handles.end() ? none : *found, status);
}

}  // namespace

MPI_Request Request::open(std::unique_ptr<Request> request) {
  if (!request->is_persistent_) request->start();
  return reinterpret_cast<MPI_Request>(request.release());
}

Request* Request::active(MPI_Request handle) {
  return handle != MPI_REQUEST_NULL && of(handle)->is_active_ ? of(handle) : nullptr;
}

int Request::hand_over(MPI_Request& handle, MPI_Status* status) {
  Request* const request = active(handle);
  const MPI_Status result = request != nullptr ? request->status_ : empty_status;
  if (status != MPI_STATUS_IGNORE) *status = result;
  if (request != nullptr) request->is_active_ = false;
  if (request != nullptr && !request->is_persistent_) delete of(std::exchange(handle, MPI_REQUEST_NULL));
  return result.MPI_ERROR;
}

void Request::start() {
  require(!std::exchange(is_active_, true), MPI_ERR_REQUEST);
  is_done_ = false;
  begin();
}

bool Request::test() {
  if (!is_done_) advance(false);
  return is_done_;
}

void Request::wait() {
  if (!is_done_) advance(true);
}

void Request::end(const MPI_Status& status, int error) {
  is_done_ = true;
  status_ = status;
  if (error != MPI_SUCCESS) status_.MPI_ERROR = error;
}

int start(MPI_Request* request) {
  require(*request != MPI_REQUEST_NULL, MPI_ERR_REQUEST);
  Request::of(*request)->start();
  return MPI_SUCCESS;
}

int start_all(int count, MPI_Request* requests) {
  for (MPI_Request& request : std::span(requests, count)) start(&request);
  return MPI_SUCCESS;
}

int cancel(MPI_Request* request) {
  if (*request == MPI_REQUEST_NULL) return MPI_ERR_REQUEST;
  return has_ended(*request) ? MPI_SUCCESS : Request::of(*request)->cancel();
}

int free_request(MPI_Request* request) {
  if (*request == MPI_REQUEST_NULL) return MPI_ERR_REQUEST;
  // SMPI still needs the request of a message that is under way.
  static std::map<const Caller*, std::vector<std::unique_ptr<Request>>> by_rank;
  auto& freed = by_rank[&caller()];
  freed.emplace_back(Request::of(std::exchange(*request, MPI_REQUEST_NULL)));
  if (std::has_single_bit(freed.size())) std::erase_if(freed, [](const auto& each) { return each->test(); });
  return MPI_SUCCESS;
}

int get_status(MPI_Request request, int* flag, MPI_Status* status) {
  *flag = flag_of(has_ended(request));
  if (status != MPI_STATUS_IGNORE)
    *status = Request::active(request) != nullptr ? Request::of(request)->status() : empty_status;
  return MPI_SUCCESS;
}

int wait(MPI_Request* request, MPI_Status* status) {
  if (Request* const active = Request::active(*request)) active->wait();
  return Request::hand_over(*request, status);
}

int wait_all(int count, MPI_Request* requests, MPI_Status* statuses) {
  // One after another takes the same simulated time; SMPI's own MPI_Waitall is quadratic in their number.
  int error = MPI_SUCCESS;
  for (int i = 0; i < count; ++i) {
    if (wait(requests + i, item(statuses, i)) != MPI_SUCCESS) error = MPI_ERR_IN_STATUS;
  }
  return error;
}

int wait_any(int count, MPI_Request* requests, int* index, MPI_Status* status) {
  const std::span all(requests, count);
  wait_for_one(all);
  return hand_over_first(all, index, status, &Request::is_done);
}

int wait_some(int count, MPI_Request* requests, int* done, int* indices, MPI_Status* statuses) {
  wait_for_one({requests, requests + count});
  return test_some(count, requests, done, indices, statuses);
}

int test(MPI_Request* request, int* flag, MPI_Status* status) {
  *flag = flag_of(has_ended(*request));
  return *flag != 0 ? Request::hand_over(*request, status) : MPI_SUCCESS;
}

int test_all(int count, MPI_Request* requests, int* flag, MPI_Status* statuses) {
  *flag = flag_of(std::ranges::all_of(std::span(requests, count), has_ended));
  return *flag != 0 ? wait_all(count, requests, statuses) : MPI_SUCCESS;
}

int test_any(int count, MPI_Request* requests, int* index, int* flag, MPI_Status* status) {
  const std::span all(requests, count);
  const int error = hand_over_first(all, index, status, &Request::test);
  *flag = flag_of(*index != MPI_UNDEFINED || std::ranges::none_of(all, Request::active));
  return error;
}

int test_some(int count, MPI_Request* requests, int* done, int* indices, MPI_Status* statuses) {
  *done = std::ranges::any_of(std::span(requests, count), Request::active) ? 0 : MPI_UNDEFINED;
  int error = MPI_SUCCESS;
  for (int i = 0; i < count; ++i) {
    if (Request::active(requests[i]) == nullptr || !has_ended(requests[i])) continue;
    if (Request::hand_over(requests[i], item(statuses, *done)) != MPI_SUCCESS) error = MPI_ERR_IN_STATUS;
    indices[(*done)++] = i;
  }
  flag_of(*done != 0);
  return error;
}

}  // namespace joulecast::bridge
