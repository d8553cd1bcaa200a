#include "sim/engine/bridge/messages.hpp"

#include <array>
#include <tuple>
#include <utility>

#include <simgrid/s4u/Engine.hpp>

#include "sim/engine/bridge/caller.hpp"
#include "sim/engine/bridge/peeking.hpp"

namespace joulecast::bridge {
namespace {

class MessageRequest final : public Request {
 public:
  MessageRequest(Message message, bool is_persistent) : Request(is_persistent), message_(std::move(message)) {
    if (!std::in_range<int>(message_.data.size()))
      caller().host->abort("has a message of over 2 GiB, which is more than SimGrid carries", 1);
  }

  [[nodiscard]] MPI_Request in_smpi() const override { return own_; }

  int cancel() override {
    tested_at_ = -1;
    return PMPI_Cancel(&own_);
  }

  /// Without a request of SMPI's, which takes it longer.
  void carry_out() {
    if (!prepare()) return;
    MPI_Status status = empty_status;
    constexpr std::array sends = {PMPI_Send, PMPI_Ssend, PMPI_Bsend};
    end(status,
        message_.way == Way::receive ? call(PMPI_Recv, &status) : call(sends.at(std::to_underlying(message_.way))));
  }

  void end(const MPI_Status& status, int error) override {
    own_ = MPI_REQUEST_NULL;
    if (message_.way == Way::receive && !packed_.empty())
      message_.data.unpack(std::span(packed_).first(std::min(status.count, size())));
    Request::end(status, error);
  }

 private:
  void begin() override {
    tested_at_ = -1;
    if (!prepare()) return;
    constexpr std::array sends = {PMPI_Isend, PMPI_Issend, PMPI_Ibsend};
    check(message_.way == Way::receive ? call(PMPI_Irecv, &own_)
                                       : call(sends.at(std::to_underlying(message_.way)), &own_));
  }

  void advance(bool waits) override {
    if (!waits && !has_arrived()) return;
    MPI_Status status = empty_status;
    const int error = PMPI_Wait(&own_, &status);
    end(status, error);
  }

  bool has_arrived() {
    // A message takes time, so nothing changes while the clock stands still.
    if (const double now = simgrid::s4u::Engine::get_clock(); std::exchange(tested_at_, now) == now) return false;
    int flag = 0;
    MPI_Request copy = own_;
    check(PMPI_Test(&copy, &flag, static_cast<MPI_Status*>(joulecast_peeking_status())));
    return flag != 0;
  }

  /// False if there is nothing to do.
  bool prepare() {
    if (message_.peer == MPI_PROC_NULL) {
      Request::end({MPI_PROC_NULL, MPI_ANY_TAG, MPI_SUCCESS, 0, 0}, MPI_SUCCESS);
      return false;
    }
    if (message_.data.is_contiguous()) return true;
    packed_.resize(size());
    if (message_.way != Way::receive) message_.data.pack(packed_.data());
    return true;
  }

  template <class Function, class... Further>
  int call(Function function, Further... further) {
    return function(bytes(), size(), MPI_BYTE, message_.peer, message_.tag, message_.comm, further...);
  }

  [[nodiscard]] int size() const { return static_cast<int>(message_.data.size()); }
  std::byte* bytes() { return packed_.empty() && size() > 0 ? message_.data.start() : packed_.data(); }

  Message message_;
  std::vector<std::byte> packed_;  // unless the data are contiguous
  MPI_Request own_ = MPI_REQUEST_NULL;
  double tested_at_ = -1;
};

}  // namespace

int transfer(const Message& message, MPI_Status* status) {
  MessageRequest request(message, false);
  request.carry_out();
  if (status != MPI_STATUS_IGNORE) *status = request.status();
  return request.status().MPI_ERROR;
}

MPI_Request open_message(const Message& message, bool is_persistent) {
  return Request::open(std::make_unique<MessageRequest>(message, is_persistent));
}

int receive(void* buffer, int count, MPI_Datatype type, int from, int tag, MPI_Comm comm, MPI_Status* status) {
  return transfer({Way::receive, {buffer, count, type}, from, tag, comm}, status);
}

int send_and_receive(const void* out, int out_count, MPI_Datatype out_type, int to, int out_tag, void* in, int in_count,
                     MPI_Datatype in_type, int from, int in_tag, MPI_Comm comm, MPI_Status* status) {
  MPI_Request request = open_message({Way::receive, {in, in_count, in_type}, from, in_tag, comm}, false);
  check(send<Way::send>(out, out_count, out_type, to, out_tag, comm));
  return wait(&request, status);
}

int send_and_replace(void* buffer, int count, MPI_Datatype type, int to, int out_tag, int from, int in_tag,
                     MPI_Comm comm, MPI_Status* status) {
  const Data data(buffer, count, type);
  std::vector<std::byte> packed(data.size());
  data.pack(packed.data());
  return send_and_receive(packed.data(), static_cast<int>(packed.size()), MPI_BYTE, to, out_tag, buffer, count, type,
                          from, in_tag, comm, status);
}

int iprobe(int source, int tag, MPI_Comm comm, int* flag, MPI_Status* status) {
  // Asking SMPI costs ten times as much, and little can have changed while the clock stood still.
  static std::tuple<const Caller*, double, int, int, MPI_Comm> in_vain;
  const std::tuple question(&caller(), simgrid::s4u::Engine::get_clock(), source, tag, comm);
  *flag = 0;
  if (question != in_vain) check(PMPI_Iprobe(source, tag, comm, flag, status));
  if (*flag != 0) return MPI_SUCCESS;
  in_vain = question;
  caller().host->found_nothing(false);
  return MPI_SUCCESS;
}

int probe(int source, int tag, MPI_Comm comm, MPI_Status* status) {
  for (int flag = 0;; caller().host->found_nothing(true)) {
    check(PMPI_Iprobe(source, tag, comm, &flag, status));
    if (flag != 0) return MPI_SUCCESS;
  }
}

}  // namespace joulecast::bridge

void* joulecast_peeking_status() {
  static MPI_Status status;
  return &status;
}
