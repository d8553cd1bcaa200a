#include "apps/file_system.hpp"

#include <fmt/core.h>
#include <mpi.h>

#include <algorithm>
#include <cmath>
#include <limits>

#include "sim/io/input_error.hpp"
#include "sim/io/sparse_file.hpp"

namespace joulecast {
namespace {

constexpr std::size_t batch_size = 1U << 16U;

template <class Container>
void broadcast(Container& values) {
  int count = static_cast<int>(values.size());
  MPI_Bcast(&count, 1, MPI_INT, 0, MPI_COMM_WORLD);
  values.resize(count);
  if (count > 0) MPI_Bcast(values.data(), count * static_cast<int>(sizeof values[0]), MPI_BYTE, 0, MPI_COMM_WORLD);
}

/// Runs `read` on rank 0, and throws its InputError on every rank.
template <class Read>
void on_first_rank(const Read& read) {
  int rank = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  std::string complaint;
  try {
    if (rank == 0) read();
  } catch (const InputError& error) {
    complaint = error.what();
  }
  broadcast(complaint);
  if (!complaint.empty()) throw InputError(complaint);
}

/// For each of n indices its position among `held`, or -1.
std::vector<int> positions(const std::vector<int>& held, int n) {
  std::vector<int> position(n, -1);
  for (int local = 0; local < std::ssize(held); ++local) position[held[local]] = local;
  return position;
}

}  // namespace

FileSystem::FileSystem(const std::string& matrix_file, const std::string& rhs_file, Precision precision)
    : precision_(precision) {
  on_first_rank([&] { b_ = read_right_hand_side(rhs_file, order_of(reader_.emplace(matrix_file)), precision); });
  broadcast(b_);
}

void FileSystem::load(const Share& share) {
  const std::vector<int> row_position = positions(share.rows, order());
  const std::vector<int> column_position = positions(share.columns, order());
  values_.assign(share.rows.size() * share.columns.size(), 0);
  std::vector<MatrixEntry> batch;
  do {
    batch.clear();
    on_first_rank([&] {
      for (std::optional<MatrixEntry> entry;
           batch.size() < batch_size && (entry = next_entry(reader_.value(), precision_));) {
        batch.push_back(*entry);
      }
    });
    broadcast(batch);
    for (const MatrixEntry& entry : batch) {
      const int row = row_position[entry.row];
      const int column = column_position[entry.column];
      if (row >= 0 && column >= 0) values_[column * share.rows.size() + row] += entry.value;
    }
  } while (batch.size() == batch_size);
}

void FileSystem::column(std::size_t local_column, std::span<double> out) const {
  std::copy_n(values_.data() + local_column * out.size(), out.size(), out.begin());
}

}  // namespace joulecast
