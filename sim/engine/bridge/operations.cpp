#include "sim/engine/bridge/operations.hpp"

#include <algorithm>
#include <utility>

namespace joulecast::bridge {
namespace {

struct UsersOperation {
  static constexpr Word own_sign = 0xA5'6F'70'65'72'61'21'A5;

  Word sign;
  MPI_User_function* function;
  int commutes;
};

UsersOperation* users(MPI_Op op) {
  require(op != MPI_OP_NULL, MPI_ERR_OP);
  return *reinterpret_cast<const Word*>(op) == UsersOperation::own_sign ? reinterpret_cast<UsersOperation*>(op)
                                                                        : nullptr;
}

}  // namespace

Reduction::Reduction(MPI_Op op, Data shape) : op_(op), shape_(std::move(shape)), type_(caller().reduced_type) {
  if (const UsersOperation* const own = users(op)) function_ = own->function;
  if (function_ != nullptr || shape_.size() == 0) return;
  MPI_Datatype basic = shape_.map().basic;
  require(basic != MPI_DATATYPE_NULL, MPI_ERR_OP);
  // Open MPI also does arithmetic on bytes.
  const Data one(this, 1, basic == MPI_BYTE ? MPI_UNSIGNED_CHAR : basic);
  shape_ = Data(this, static_cast<long>(shape_.size() / one.size()), one.map().basic);
}

void Reduction::call_function(void* first, void* second) const {
  int count = static_cast<int>(shape_.count());
  if (function_ == nullptr) {
    check(PMPI_Reduce_local(first, second, count, shape_.map().basic, op_));
    return;
  }
  Word type = type_;  // Fortran reads its lower half
  caller().host->call_back([&] { function_(first, second, &count, reinterpret_cast<MPI_Datatype*>(&type)); });
}

void Reduction::apply(std::span<const std::byte> first, std::span<std::byte> second) const {
  require(first.size() == shape_.size() && second.size() == shape_.size(), MPI_ERR_COUNT);
  if (first.empty()) return;
  const TypeMap& map = shape_.map();
  if (shape_.is_contiguous() && map.first == 0) {
    call_function(const_cast<std::byte*>(first.data()), second.data());
  } else {
    // The function expects its items as the type lays them out.
    const MPI_Aint last = (shape_.count() - 1) * map.extent();
    const MPI_Aint low = (std::min(map.first, map.lower) + std::min(last, 0L)) & -64L;
    std::vector<std::byte> one(std::max(map.end, map.upper) + std::max(last, 0L) - low);
    std::vector<std::byte> other(one.size());
    void* const one_origin = as<void*>(word_of(one.data()) - low);
    void* const other_origin = as<void*>(word_of(other.data()) - low);
    shape_.at(one_origin).unpack(first);
    shape_.at(other_origin).unpack(second);
    call_function(one_origin, other_origin);
    shape_.at(other_origin).pack(second.data());
  }
}

int create_op(MPI_User_function* function, int commutes, MPI_Op* op) {
  require(function != nullptr, MPI_ERR_ARG);
  *op = reinterpret_cast<MPI_Op>(new UsersOperation{UsersOperation::own_sign, function, commutes != 0 ? 1 : 0});
  return MPI_SUCCESS;
}

int op_commutes(MPI_Op op, int* commutes) {
  *commutes = users(op) != nullptr ? users(op)->commutes : 1;
  return MPI_SUCCESS;
}

int free_op(MPI_Op* op) {
  require(users(*op) != nullptr, MPI_ERR_OP);
  delete users(std::exchange(*op, MPI_OP_NULL));
  return MPI_SUCCESS;
}

int reduce_locally(const void* first, void* second, int count, MPI_Datatype type, MPI_Op op) {
  const Data in(first, count, type);
  const Data inout(second, count, type);
  std::vector<std::byte> one(in.size());
  std::vector<std::byte> other(in.size());
  in.pack(one.data());
  inout.pack(other.data());
  caller().host->time([&] { Reduction(op, in).apply(one, other); });
  inout.unpack(other);
  return MPI_SUCCESS;
}

}  // namespace joulecast::bridge
