#include "kernels/sparse/operator.hpp"

#include <algorithm>
#include <cmath>
#include <utility>

namespace joulecast {
namespace {

constexpr int halo_tag = 1;
constexpr Pass packing{0, 2.5};  // an index is half a word

Pass pass_of(Form form) {
  switch (form) {
    case Form::with_dot: return {2, 0, 2};
    case Form::residual: return {1, 1, 3};
    case Form::sweep: return {3, 2, 5};
    case Form::product: break;
  }
  return {};
}

}  // namespace

template <class Real>
Operator<Real>::Operator(const SparseWork& work, Messenger& messenger, int vectors, Shape shape)
    : messenger_(&messenger), shape_(std::move(shape)), work_(work.within(shape_, vectors)) {}

template <class Real>
Operator<Real>::Operator(const SparseWork& work, Messenger& messenger, int vectors, Part<Real> part)
    : Operator(work, messenger, vectors, part.shape()) {
  part_ = std::move(part);
}

template <class Real>
template <class Word>
void Operator<Real>::start_exchange(const std::vector<Word>& own, std::vector<Word>& outgoing,
                                    std::vector<Word>& ghosts) {
  if (shape_.neighbours.empty()) return;
  ghosts.resize(part_.ghost_rows.size());
  outgoing.resize(part_.sent_rows.size());
  long first = 0;
  for (const auto& [rank, sent, received] : shape_.neighbours) {
    if (received > 0) messenger_->expect(words(ghosts, received, first), rank, halo_tag);
    first += received;
  }
  work_.pass(packing, shape_.total(&Neighbour::sent));
  work_.transfer(shape_.total(&Neighbour::sent));
  std::ranges::transform(part_.sent_rows, outgoing.begin(), [&](int row) { return own[row]; });
  first = 0;
  for (const auto& [rank, sent, received] : shape_.neighbours) {
    if (sent > 0) messenger_->offer(words(outgoing, sent, first), rank, halo_tag);
    first += sent;
  }
}

template <class Real>
void Operator<Real>::finish_exchange() {
  messenger_->finish_exchange();
  work_.transfer(shape_.total(&Neighbour::received));
}

template <class Real>
double Operator<Real>::apply(const typename Loops<Real>::Operands& on) {
  start_exchange(on.x, outgoing_, ghosts_);
  work_.product(shape_.rows, shape_.inner_entries, pass_of(on.form));
  const double dot = Loops<Real>::multiply_inner(part_.inner, on);
  finish_exchange();
  if (shape_.border_rows > 0) work_.product(shape_.border_rows, shape_.outer_entries, {});
  return dot + Loops<Real>::multiply_outer(part_, ghosts_, on);
}

template <class Real>
std::vector<int> Operator<Real>::of_ghosts(const std::vector<int>& own) {
  std::vector<int> outgoing;
  std::vector<int> ghosts;
  start_exchange(own, outgoing, ghosts);
  finish_exchange();
  return ghosts;
}

template <class Real>
auto Operator<Real>::row_norms() const -> Vector {
  Vector norms = vector();
  for (int row = 0; row < part_.inner.rows(); ++row)
    part_.inner.for_row(row, [&](int /*column*/, Real value) { norms[row] += std::abs(value); });
  for (int row = 0; row < part_.outer.rows(); ++row)
    part_.outer.for_row(row, [&](int /*column*/, Real value) { norms[part_.border[row]] += std::abs(value); });
  return norms;
}

template class Operator<double>;
template class Operator<float>;

}  // namespace joulecast
