// Requests, in SMPI's dialect. They are the bridge's own: in SMPI, MPI_Testall loses statuses, MPI_Testany misses short
// sends, and a request to MPI_PROC_NULL is never freed.
#pragma once

#include <smpi/smpi.h>

#include <memory>

namespace joulecast::bridge {

inline constexpr MPI_Status empty_status{MPI_ANY_SOURCE, MPI_ANY_TAG, MPI_SUCCESS, 0, 0};

class Request {
 public:
  explicit Request(bool is_persistent) : is_persistent_(is_persistent) {}
  Request(const Request&) = delete;
  Request& operator=(const Request&) = delete;
  virtual ~Request() = default;

  /// Starts it unless it is persistent, and returns its handle.
  static MPI_Request open(std::unique_ptr<Request> request);
  static Request* of(MPI_Request handle) { return reinterpret_cast<Request*>(handle); }
  /// Null unless it was started, and the caller has not yet learnt of its end.
  static Request* active(MPI_Request handle);
  /// Tells the caller of the end of a request that is done, or was not active. Returns its error code.
  static int hand_over(MPI_Request& handle, MPI_Status* status);

  /// Null unless SMPI can wait for it.
  [[nodiscard]] virtual MPI_Request in_smpi() const { return MPI_REQUEST_NULL; }
  [[nodiscard]] bool is_done() const { return is_done_; }
  [[nodiscard]] const MPI_Status& status() const { return status_; }

  void start();
  bool test();
  void wait();
  virtual int cancel() { return MPI_ERR_REQUEST; }
  virtual void end(const MPI_Status& status, int error);

 private:
  virtual void begin() = 0;
  /// Calls end() if it is over.
  virtual void advance(bool waits) = 0;

  bool is_persistent_;
  bool is_active_ = false;
  bool is_done_ = true;
  MPI_Status status_ = empty_status;
};

int start(MPI_Request* request);
int start_all(int count, MPI_Request* requests);
int cancel(MPI_Request* request);
int free_request(MPI_Request* request);
int get_status(MPI_Request request, int* flag, MPI_Status* status);

int wait(MPI_Request* request, MPI_Status* status);
int wait_all(int count, MPI_Request* requests, MPI_Status* statuses);
int wait_any(int count, MPI_Request* requests, int* index, MPI_Status* status);
int wait_some(int count, MPI_Request* requests, int* done, int* indices, MPI_Status* statuses);
int test(MPI_Request* request, int* flag, MPI_Status* status);
int test_all(int count, MPI_Request* requests, int* flag, MPI_Status* statuses);
int test_any(int count, MPI_Request* requests, int* index, int* flag, MPI_Status* status);
int test_some(int count, MPI_Request* requests, int* done, int* indices, MPI_Status* statuses);

}  // namespace joulecast::bridge
