#include "sim/engine/bridge/participation.hpp"

#include <fmt/core.h>

#include <simgrid/s4u/Comm.hpp>
#include <simgrid/s4u/Mailbox.hpp>

#include "sim/engine/bridge/caller.hpp"

// SimGrid exports this, and installs no header for it. All ranks have the same for a communicator.
namespace simgrid::smpi {
class Comm {
 public:
  [[nodiscard]] int id() const;
};
}  // namespace simgrid::smpi

namespace joulecast::bridge {
namespace {

namespace s4u = simgrid::s4u;

// As SMPI sends.
constexpr std::size_t envelope = 16, eager_limit = 65536;
/// A real MPI has limited buffers too, and SimGrid slows down with each message that waits.
constexpr long most_ahead = 64;

/// SimGrid never frees a mailbox.
std::vector<s4u::Mailbox*> unused_mailboxes;

s4u::Mailbox* mailbox_for(Meeting& meeting, const std::tuple<int, int, int>& message) {
  // Making one lets other ranks run, so it comes first.
  static int made = 0;
  if (unused_mailboxes.empty()) unused_mailboxes.push_back(s4u::Mailbox::by_name(fmt::format("collective-{}", made++)));
  if (const auto opened = meeting.half_open.extract(message)) return opened.mapped();
  s4u::Mailbox* const mailbox = meeting.half_open[message] = unused_mailboxes.back();
  unused_mailboxes.pop_back();
  return mailbox;
}

}  // namespace

std::span<const std::byte> Meeting::part(int from, int to) const {
  // Ranks that disagree on a size may not have waited for each other.
  require(contributions.contains(from), MPI_ERR_COUNT);
  const auto& [bytes, starts] = contributions.at(from);
  const int index = starts.size() == 2 ? 0 : to;
  return std::span(bytes).subspan(starts[index], starts[index + 1] - starts[index]);
}

Participation::Participation(const char* operation, MPI_Comm comm, int root)
    : rank_(rank_in(comm)), ranks_(size_of(comm)), pattern_(rank_, ranks_, root) {
  require(root >= 0 && root < ranks_, MPI_ERR_ROOT);
  static std::map<std::pair<int, long>, std::shared_ptr<Meeting>> open;
  const long number = caller().communicators[comm].collectives++;
  waits_for_sends_ = number % most_ahead == most_ahead - 1;
  const auto entry = open.try_emplace({comm->id(), number}).first;
  if (!entry->second) entry->second = std::make_shared<Meeting>(operation, root);
  meeting_ = entry->second;
  if (meeting_->operation != std::string_view(operation))
    caller().host->abort(fmt::format("called MPI_{} where others called MPI_{}", operation, meeting_->operation), 1);
  if (meeting_->root != root)
    caller().host->abort(fmt::format("called MPI_{} with root {}, and others with {}", operation, root, meeting_->root),
                         1);
  if (++meeting_->arrived == ranks_) open.erase(entry);
}

void Participation::give(const Data& data) {
  auto& [bytes, starts] = meeting_->contributions[rank_];
  if (data.is_contiguous()) {
    bytes.append_range(std::span(data.start(), data.size()));
  } else {
    bytes.resize(bytes.size() + data.size());
    data.pack(bytes.data() + starts.back());
  }
  starts.push_back(bytes.size());
}

void Participation::exchange() {
  static s4u::Mailbox* payload = nullptr;  // SimGrid insists on one
  std::vector<std::pair<s4u::CommPtr, s4u::Mailbox*>> step;
  for (const auto& [peer, phase, is_send, bytes, is_mutual, is_last_of_step] : pattern_.transfers()) {
    s4u::Mailbox* const mailbox = mailbox_for(*meeting_, {phase, is_send ? rank_ : peer, is_send ? peer : rank_});
    if (!is_send) {
      step.emplace_back(mailbox->get_async(&payload), mailbox);
    } else if (bytes < eager_limit && !is_mutual && !waits_for_sends_) {
      mailbox->put_init(mailbox, bytes + envelope)->detach();
    } else {
      step.emplace_back(mailbox->put_async(mailbox, bytes + envelope), nullptr);
    }
    if (!is_last_of_step) continue;
    for (const auto& [transfer, emptied] : step) {
      transfer->wait();
      if (emptied != nullptr) unused_mailboxes.push_back(emptied);
    }
    step.clear();
  }
}

}  // namespace joulecast::bridge
