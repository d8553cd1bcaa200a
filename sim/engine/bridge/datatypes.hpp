// Datatypes, in SMPI's dialect. Derived ones are the bridge's own, and SMPI sees only bytes: its own give wrong
// extents, and move the wrong data, once they are nested.
#pragma once

#include <smpi/smpi.h>

#include <cstddef>
#include <cstdint>
#include <memory>
#include <span>
#include <vector>

namespace joulecast::bridge {

/// Where the bytes of one item lie.
struct TypeMap {
  /// `count` blocks of `length` items, `stride` bytes apart.
  struct Run {
    MPI_Aint start;
    long count;
    MPI_Aint stride;
    long length;
    std::shared_ptr<const TypeMap> item;
  };

  [[nodiscard]] MPI_Aint extent() const { return upper - lower; }

  std::vector<Run> runs;
  MPI_Datatype basic = MPI_DATATYPE_NULL;  // that it consists of, if only one
  long size = 0;
  MPI_Aint lower = 0, upper = 0;
  MPI_Aint first = 0, end = 0;  // of its bytes
  MPI_Aint alignment = 1;
  bool is_resized = false;
  bool is_contiguous = true;  // its bytes follow each other in order
};

/// Some items in the caller's memory. The type may be freed meanwhile.
class Data {
 public:
  /// These throw Error. `skipped` items come before it.
  Data(const void* buffer, long count, MPI_Datatype type, long skipped = 0);

  [[nodiscard]] long count() const { return count_; }
  [[nodiscard]] const TypeMap& map() const { return *map_; }
  [[nodiscard]] std::size_t size() const { return count_ * map_->size; }
  /// Whether it is size() bytes from start().
  [[nodiscard]] bool is_contiguous() const;
  [[nodiscard]] std::byte* start() const;
  /// As much, with its first item at `origin` in memory of the bridge's own. Copying that takes no simulated time.
  [[nodiscard]] Data at(const void* origin) const;

  void pack(std::byte* packed) const;
  /// There may be fewer bytes than it has. Throws Error if there are more.
  void unpack(std::span<const std::byte> packed) const;

 private:
  std::uintptr_t origin_;
  long count_;
  std::shared_ptr<const TypeMap> map_;
  bool is_scratch_ = false;
};

int make_contiguous(int count, MPI_Datatype item, MPI_Datatype* type);
int make_vector(int count, int length, int stride, MPI_Datatype item, MPI_Datatype* type);
int make_hvector(int count, int length, MPI_Aint stride, MPI_Datatype item, MPI_Datatype* type);
int make_indexed(int count, const int* lengths, const int* starts, MPI_Datatype item, MPI_Datatype* type);
int make_hindexed(int count, const int* lengths, const MPI_Aint* starts, MPI_Datatype item, MPI_Datatype* type);
int make_blocks(int count, int length, const int* starts, MPI_Datatype item, MPI_Datatype* type);
int make_hblocks(int count, int length, const MPI_Aint* starts, MPI_Datatype item, MPI_Datatype* type);
int make_struct(int count, const int* lengths, const MPI_Aint* starts, const MPI_Datatype* items, MPI_Datatype* type);
int make_subarray(int dimensions, const int* sizes, const int* parts, const int* starts, int order, MPI_Datatype item,
                  MPI_Datatype* type);
int make_resized(MPI_Datatype item, MPI_Aint lower, MPI_Aint extent, MPI_Datatype* type);
int duplicate_type(MPI_Datatype item, MPI_Datatype* type);
int match_size(int type_class, int size, MPI_Datatype* type);
int commit_type(MPI_Datatype* type);
int free_type(MPI_Datatype* type);

int type_size(MPI_Datatype type, int* size);
int large_type_size(MPI_Datatype type, MPI_Count* size);
int type_extent(MPI_Datatype type, MPI_Aint* lower, MPI_Aint* extent);
int true_extent(MPI_Datatype type, MPI_Aint* lower, MPI_Aint* extent);
int get_count(const MPI_Status* status, MPI_Datatype type, int* count);
int get_elements(const MPI_Status* status, MPI_Datatype type, int* count);

int pack(const void* buffer, int count, MPI_Datatype type, std::byte* packed, int size, int* position, MPI_Comm comm);
int unpack(const std::byte* packed, int size, int* position, void* buffer, int count, MPI_Datatype type, MPI_Comm comm);
int pack_size(int count, MPI_Datatype type, MPI_Comm comm, int* size);

}  // namespace joulecast::bridge
