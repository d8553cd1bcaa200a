#include "sim/engine/bridge/requests.hpp"

#include <algorithm>
#include <memory>
#include <span>
#include <utility>
#include <vector>

#include "sim/engine/bridge/caller.hpp"

namespace joulecast::bridge {
namespace {

constexpr MPI_Status empty_status{MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_SUCCESS, 0, 0};

class Request {
 public:
  explicit Request(MPI_Request collective) : own_(collective), is_active_(true) {}
  Request(Starter starter, const Message& message, bool is_persistent)
      : starter_(starter), message_(message), is_persistent_(is_persistent) {
    // The caller may free its type before it starts the request.
    if (is_persistent) PMPI_Type_dup(message.type, &message_.type);
    if (is_persistent) PMPI_Type_commit(&message_.type);
  }
  Request(const Request&) = delete;
  Request& operator=(const Request&) = delete;
  ~Request() {
    if (is_persistent_) PMPI_Type_free(&message_.type);
  }

  /// Null unless the handle is of a request that was started, and whose end the caller has not yet learnt of.
  static Request* active(MPI_Request handle) {
    return handle != MPI_REQUEST_NULL && of(handle)->is_active_ ? of(handle) : nullptr;
  }
  static Request* of(MPI_Request handle) { return reinterpret_cast<Request*>(handle); }
  MPI_Request handle() { return reinterpret_cast<MPI_Request>(this); }

  [[nodiscard]] bool is_collective() const { return starter_ == nullptr; }
  [[nodiscard]] bool is_done() const { return own_ == MPI_REQUEST_NULL; }
  [[nodiscard]] MPI_Request own() const { return own_; }
  [[nodiscard]] const MPI_Status& status() const { return status_; }

  int start() {
    if (std::exchange(is_active_, true)) return MPI_ERR_REQUEST;
    status_ = {MPI_PROC_NULL, MPI_ANY_TAG, MPI_SUCCESS, 0, 0};
    return message_.peer == MPI_PROC_NULL ? MPI_SUCCESS : starter_(message_, &own_);
  }

  bool test() {
    if (is_done()) return true;
    int flag = 0;
    MPI_Status status = empty_status;
    const int error = PMPI_Test(&own_, &flag, &status);
    if (flag != 0 || error != MPI_SUCCESS) end(status, error);
    return is_done();
  }

  void wait() {
    if (is_done()) return;
    MPI_Status status = empty_status;
    const int error = PMPI_Wait(&own_, &status);
    end(status, error);
  }

  void end(const MPI_Status& status, int error) {
    own_ = MPI_REQUEST_NULL;
    status_ = is_collective() ? empty_status : status;
    if (error != MPI_SUCCESS) status_.MPI_ERROR = error;
  }

  /// Tells the caller of the end of a request that is done, or was not active.
  static int hand_over(MPI_Request& handle, MPI_Status* status) {
    Request* const request = active(handle);
    const MPI_Status result = request != nullptr ? request->status_ : empty_status;
    if (status != MPI_STATUS_IGNORE) *status = result;
    if (request != nullptr) request->is_active_ = false;
    if (request != nullptr && !request->is_persistent_) delete of(std::exchange(handle, MPI_REQUEST_NULL));
    return result.MPI_ERROR;
  }

 private:
  MPI_Request own_ = MPI_REQUEST_NULL;
  Starter starter_ = nullptr;
  Message message_{};
  bool is_persistent_ = false;
  bool is_active_ = false;
  MPI_Status status_ = empty_status;
};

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
  } else if (std::ranges::any_of(active, &Request::is_collective)) {
    // SMPI would wait for the collective one, whatever the others do.
    while (std::ranges::none_of(active, &Request::test)) caller().host->found_nothing(true);
  } else {
    std::vector<MPI_Request> own(active.size());
    std::ranges::transform(active, own.begin(), &Request::own);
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

int open_message(Starter starter, const Message& message, bool is_persistent, MPI_Request* request) {
  if (request == nullptr) return MPI_ERR_ARG;
  if (message.type == MPI_DATATYPE_NULL) return MPI_ERR_TYPE;
  auto opened = std::make_unique<Request>(starter, message, is_persistent);
  const int error = is_persistent ? MPI_SUCCESS : opened->start();
  *request = error == MPI_SUCCESS ? opened.release()->handle() : MPI_REQUEST_NULL;
  return error;
}

void open_collective(MPI_Request* request) { *request = (new Request(*request))->handle(); }

int start(MPI_Request* request) {
  return *request == MPI_REQUEST_NULL ? MPI_ERR_REQUEST : Request::of(*request)->start();
}

int start_all(int count, MPI_Request* requests) {
  for (MPI_Request& request : std::span(requests, count)) {
    if (const int error = start(&request); error != MPI_SUCCESS) return error;
  }
  return MPI_SUCCESS;
}

int cancel(MPI_Request* request) {
  if (*request == MPI_REQUEST_NULL) return MPI_ERR_REQUEST;
  if (has_ended(*request)) return MPI_SUCCESS;
  MPI_Request own = Request::of(*request)->own();
  return PMPI_Cancel(&own);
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
  if (status != MPI_STATUS_IGNORE) *status = Request::active(request) ? Request::of(request)->status() : empty_status;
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

int iprobe(int source, int tag, MPI_Comm comm, int* flag, MPI_Status* status) {
  const int error = PMPI_Iprobe(source, tag, comm, flag, status);
  if (error == MPI_SUCCESS) flag_of(*flag != 0);
  return error;
}

int probe(int source, int tag, MPI_Comm comm, MPI_Status* status) {
  for (int flag = 0;; caller().host->found_nothing(true)) {
    const int error = PMPI_Iprobe(source, tag, comm, &flag, status);
    if (flag != 0 || error != MPI_SUCCESS) return error;
  }
}

int send_and_receive(void* out, int out_count, MPI_Datatype out_type, int to, int out_tag, void* in, int in_count,
                     MPI_Datatype in_type, int from, int in_tag, MPI_Comm comm, MPI_Status* status) {
  MPI_Request receive = MPI_REQUEST_NULL;
  int error = message<PMPI_Irecv>(in, in_count, in_type, from, in_tag, comm, &receive);
  if (error == MPI_SUCCESS) error = PMPI_Send(out, out_count, out_type, to, out_tag, comm);
  return error == MPI_SUCCESS ? wait(&receive, status) : error;
}

int send_and_replace(void* buffer, int count, MPI_Datatype type, int to, int out_tag, int from, int in_tag,
                     MPI_Comm comm, MPI_Status* status) {
  int size = 0;
  int error = PMPI_Pack_size(count, type, comm, &size);
  std::vector<std::byte> packed(size + 1);
  int position = 0;
  if (error == MPI_SUCCESS && size > 0) error = PMPI_Pack(buffer, count, type, packed.data(), size, &position, comm);
  if (error != MPI_SUCCESS) return error;
  return send_and_receive(packed.data(), size, MPI_PACKED, to, out_tag, buffer, count, type, from, in_tag, comm,
                          status);
}

}  // namespace joulecast::bridge
