#include "sim/engine/bridge/datatypes.hpp"

#include <algorithm>
#include <array>
#include <deque>
#include <unordered_map>
#include <utility>

#include "sim/engine/bridge/caller.hpp"

namespace joulecast::bridge {
namespace {

using Map = std::shared_ptr<const TypeMap>;
using Run = TypeMap::Run;

/// What the handle of a derived type points to. It stays when the type is freed, for the next one.
struct Derived {
  static constexpr Word own_sign = 0xA5'74'79'70'65'73'21'A5;

  Word sign = own_sign;
  Map map;
};

std::deque<Derived> all_derived;
std::vector<Derived*> unused;

Derived* derived(MPI_Datatype type) {
  require(type != nullptr && type != MPI_DATATYPE_NULL, MPI_ERR_TYPE);
  return *reinterpret_cast<const Word*>(type) == Derived::own_sign ? reinterpret_cast<Derived*>(type) : nullptr;
}

const Map& map_of(MPI_Datatype type) {  // NOLINT(misc-no-recursion): for the halves of a pair
  if (const Derived* const own = derived(type)) {
    require(own->map != nullptr, MPI_ERR_TYPE);
    return own->map;
  }
  static std::unordered_map<MPI_Datatype, Map> predefined;
  Map& map = predefined[type];
  if (map) return map;
  int size = 0;
  check(PMPI_Type_size(type, &size));
  // A complex number or a pair of equals is aligned as its halves.
  const std::array doubled = {
      MPI_C_FLOAT_COMPLEX, MPI_C_DOUBLE_COMPLEX, MPI_C_LONG_DOUBLE_COMPLEX, MPI_2INT, MPI_2FLOAT,
      MPI_2DOUBLE,         MPI_FLOAT_INT};
  TypeMap own{{}, type, size, 0, size, 0, size, std::max(1, std::ranges::contains(doubled, type) ? size / 2 : size)};
  // SMPI counts the padding of the other pairs as data.
  for (const auto& [pair, value] : {std::pair(MPI_DOUBLE_INT, MPI_DOUBLE),
                                    {MPI_LONG_INT, MPI_LONG},
                                    {MPI_SHORT_INT, MPI_SHORT},
                                    {MPI_LONG_DOUBLE_INT, MPI_LONG_DOUBLE}}) {
    if (type != pair) continue;
    own.runs = {{0, 1, 0, 1, map_of(value)}, {size / 2, 1, 0, 1, map_of(MPI_INT)}};
    own.size = map_of(value)->size + map_of(MPI_INT)->size;
    own.end = size / 2 + map_of(MPI_INT)->size;
    own.alignment = size / 2;
    own.is_contiguous = own.size == own.end;
  }
  return map = std::make_shared<TypeMap>(own);
}

bool are_contiguous(const TypeMap& item, long count) {
  return item.is_contiguous && (count <= 1 || item.size == item.extent());
}

void add(TypeMap& map, const Run& run) {
  const TypeMap& item = *run.item;
  const MPI_Aint across = (run.count - 1) * run.stride;
  const MPI_Aint along = (run.length - 1) * item.extent();
  const MPI_Aint low = run.start + std::min(across, 0L) + std::min(along, 0L);
  const MPI_Aint high = run.start + std::max(across, 0L) + std::max(along, 0L);
  // Bounds that were set by hand count, and no others then.
  const bool is_first = map.runs.empty() || (item.is_resized && !map.is_resized);
  if (is_first || item.is_resized == map.is_resized) {
    map.lower = is_first ? low + item.lower : std::min(map.lower, low + item.lower);
    map.upper = is_first ? high + item.upper : std::max(map.upper, high + item.upper);
  }
  map.is_resized = map.is_resized || item.is_resized;
  map.basic = map.runs.empty() || map.basic == item.basic ? item.basic : MPI_DATATYPE_NULL;
  map.runs.push_back(run);
  if (item.size == 0) return;
  map.is_contiguous = map.is_contiguous && are_contiguous(item, run.length) &&
                      (run.count == 1 || run.stride == run.length * item.size) &&
                      (map.size == 0 || map.end == low + item.first);
  map.first = map.size == 0 ? low + item.first : std::min(map.first, low + item.first);
  map.end = map.size == 0 ? high + item.end : std::max(map.end, high + item.end);
  map.size += run.count * run.length * item.size;
  map.alignment = std::max(map.alignment, item.alignment);
}

/// Of the runs that `run_at` gives for 0 to count - 1.
template <class RunAt>
Map assemble(int count, const RunAt& run_at) {
  require(count >= 0, MPI_ERR_COUNT);
  auto map = std::make_shared<TypeMap>();
  for (int i = 0; i < count; ++i) {
    const Run run = run_at(i);
    require(run.count >= 0 && run.length >= 0, MPI_ERR_COUNT);
    if (run.count > 0 && run.length > 0 && (run.item->size > 0 || run.item->is_resized)) add(*map, run);
  }
  if (!map->is_resized) map->upper += (map->alignment - map->extent() % map->alignment) % map->alignment;
  return map;
}

Map assemble(const Run& run) {
  return assemble(1, [&](int /*index*/) { return run; });
}

Map resized(const Map& item, MPI_Aint lower, MPI_Aint extent) {
  auto map = std::make_shared<TypeMap>(*assemble({0, 1, 0, 1, item}));
  map->lower = lower;
  map->upper = lower + extent;
  map->is_resized = true;
  return map;
}

int publish(Map map, MPI_Datatype* type) {
  if (unused.empty()) unused.push_back(&all_derived.emplace_back());
  unused.back()->map = std::move(map);
  *type = reinterpret_cast<MPI_Datatype>(unused.back());
  unused.pop_back();
  return MPI_SUCCESS;
}

/// Calls `visit` with the address and the size of each stretch of bytes, in order.
template <class Visit>
void walk(const TypeMap& map, Word origin, long count, const Visit& visit) {  // NOLINT(misc-no-recursion): types nest
  if (are_contiguous(map, count)) {
    visit(as<std::byte*>(origin + map.first), count * map.size);
    return;
  }
  for (long item = 0; item < count; ++item, origin += map.extent()) {
    if (map.is_contiguous) {
      visit(as<std::byte*>(origin + map.first), map.size);
      continue;
    }
    for (const Run& run : map.runs) {
      for (long block = 0; block < run.count; ++block)
        walk(*run.item, origin + run.start + block * run.stride, run.length, visit);
    }
  }
}

/// A real MPI takes about as long to gather scattered bytes. Moving contiguous ones is part of the message.
void copy(bool is_free, const std::function<void()>& code) { is_free ? code() : caller().host->time(code); }

int as_count(long bytes, long size) {
  if (size == 0) return 0;
  return bytes % size != 0 ? MPI_UNDEFINED : static_cast<int>(bytes / size);
}

}  // namespace

Data::Data(const void* buffer, long count, MPI_Datatype type, long skipped) : count_(count), map_(map_of(type)) {
  require(count >= 0, MPI_ERR_COUNT);
  origin_ = (buffer == MPI_BOTTOM ? 0 : word_of(buffer)) + skipped * map_->extent();
  require(size() == 0 || (start() != nullptr && buffer != MPI_IN_PLACE), MPI_ERR_BUFFER);
}

bool Data::is_contiguous() const { return size() == 0 || are_contiguous(*map_, count_); }

std::byte* Data::start() const { return as<std::byte*>(origin_ + map_->first); }

Data Data::at(const void* origin) const {
  Data moved = *this;
  moved.origin_ = word_of(origin);
  moved.is_scratch_ = true;
  return moved;
}

void Data::pack(std::byte* packed) const {
  if (size() == 0) return;
  copy(is_scratch_ || is_contiguous(), [&] {
    walk(*map_, origin_, count_,
         [&](const std::byte* from, std::size_t size) { packed = std::copy_n(from, size, packed); });
  });
}

void Data::unpack(std::span<const std::byte> packed) const {
  require(packed.size() <= size(), MPI_ERR_TRUNCATE);
  if (packed.empty()) return;
  copy(is_scratch_ || is_contiguous(), [&] {
    walk(*map_, origin_, std::min<long>(count_, std::ssize(packed) / map_->size + 1),
         [&](std::byte* to, std::size_t size) {
           size = std::min(size, packed.size());
           std::copy_n(packed.data(), size, to);
           packed = packed.subspan(size);
         });
  });
}

int make_contiguous(int count, MPI_Datatype item, MPI_Datatype* type) { return make_hvector(1, count, 0, item, type); }

int make_vector(int count, int length, int stride, MPI_Datatype item, MPI_Datatype* type) {
  return make_hvector(count, length, stride * map_of(item)->extent(), item, type);
}

int make_hvector(int count, int length, MPI_Aint stride, MPI_Datatype item, MPI_Datatype* type) {
  return publish(assemble({0, count, stride, length, map_of(item)}), type);
}

int make_indexed(int count, const int* lengths, const int* starts, MPI_Datatype item, MPI_Datatype* type) {
  const Map& map = map_of(item);
  return publish(assemble(count, [&](int i) { return Run{starts[i] * map->extent(), 1, 0, lengths[i], map}; }), type);
}

int make_hindexed(int count, const int* lengths, const MPI_Aint* starts, MPI_Datatype item, MPI_Datatype* type) {
  return make_struct(count, lengths, starts, std::vector(std::max(count, 0), item).data(), type);
}

int make_blocks(int count, int length, const int* starts, MPI_Datatype item, MPI_Datatype* type) {
  return make_indexed(count, std::vector(std::max(count, 0), length).data(), starts, item, type);
}

int make_hblocks(int count, int length, const MPI_Aint* starts, MPI_Datatype item, MPI_Datatype* type) {
  return make_hindexed(count, std::vector(std::max(count, 0), length).data(), starts, item, type);
}

int make_struct(int count, const int* lengths, const MPI_Aint* starts, const MPI_Datatype* items, MPI_Datatype* type) {
  return publish(assemble(count, [&](int i) { return Run{starts[i], 1, 0, lengths[i], map_of(items[i])}; }), type);
}

int make_subarray(int dimensions, const int* sizes, const int* parts, const int* starts, int order, MPI_Datatype item,
                  MPI_Datatype* type) {
  require(dimensions > 0 && (order == MPI_ORDER_C || order == MPI_ORDER_FORTRAN), MPI_ERR_ARG);
  Map map = map_of(item);
  for (int step = 0; step < dimensions; ++step) {
    const int i = order == MPI_ORDER_FORTRAN ? step : dimensions - 1 - step;
    require(starts[i] >= 0 && parts[i] >= 0 && starts[i] + parts[i] <= sizes[i], MPI_ERR_ARG);
    map = resized(assemble({starts[i] * map->extent(), 1, 0, parts[i], map}), 0, sizes[i] * map->extent());
  }
  return publish(map, type);
}

int make_resized(MPI_Datatype item, MPI_Aint lower, MPI_Aint extent, MPI_Datatype* type) {
  return publish(resized(map_of(item), lower, extent), type);
}

int duplicate_type(MPI_Datatype item, MPI_Datatype* type) { return publish(map_of(item), type); }

int match_size(int type_class, int size, MPI_Datatype* type) {
  static const std::map<std::pair<int, int>, MPI_Datatype> types = {
      {{MPI_TYPECLASS_INTEGER, 1}, MPI_INT8_T},
      {{MPI_TYPECLASS_INTEGER, 2}, MPI_INT16_T},
      {{MPI_TYPECLASS_INTEGER, 4}, MPI_INT},
      {{MPI_TYPECLASS_INTEGER, 8}, MPI_INT64_T},
      {{MPI_TYPECLASS_REAL, 4}, MPI_FLOAT},
      {{MPI_TYPECLASS_REAL, 8}, MPI_DOUBLE},
      {{MPI_TYPECLASS_COMPLEX, 8}, MPI_C_FLOAT_COMPLEX},
      {{MPI_TYPECLASS_COMPLEX, 16}, MPI_C_DOUBLE_COMPLEX}};
  const auto found = types.find({type_class, size});
  if (found == types.end()) return MPI_ERR_ARG;
  *type = found->second;
  return MPI_SUCCESS;
}

int commit_type(MPI_Datatype* type) { return map_of(*type) ? MPI_SUCCESS : MPI_ERR_TYPE; }

int free_type(MPI_Datatype* type) {
  Derived* const own = derived(*type);
  require(own != nullptr && own->map != nullptr, MPI_ERR_TYPE);
  own->map.reset();
  unused.push_back(own);
  *type = MPI_DATATYPE_NULL;
  return MPI_SUCCESS;
}

int type_size(MPI_Datatype type, int* size) {
  *size = std::in_range<int>(map_of(type)->size) ? static_cast<int>(map_of(type)->size) : MPI_UNDEFINED;
  return MPI_SUCCESS;
}

int large_type_size(MPI_Datatype type, MPI_Count* size) {
  *size = map_of(type)->size;
  return MPI_SUCCESS;
}

int type_extent(MPI_Datatype type, MPI_Aint* lower, MPI_Aint* extent) {
  *lower = map_of(type)->lower;
  *extent = map_of(type)->extent();
  return MPI_SUCCESS;
}

int true_extent(MPI_Datatype type, MPI_Aint* lower, MPI_Aint* extent) {
  *lower = map_of(type)->first;
  *extent = map_of(type)->end - *lower;
  return MPI_SUCCESS;
}

int get_count(const MPI_Status* status, MPI_Datatype type, int* count) {
  require(status != MPI_STATUS_IGNORE, MPI_ERR_ARG);
  *count = as_count(status->count, map_of(type)->size);
  return MPI_SUCCESS;
}

int get_elements(const MPI_Status* status, MPI_Datatype type, int* count) {
  if (map_of(type)->basic == MPI_DATATYPE_NULL)
    caller().host->abort("called MPI_Get_elements for a mix of types, which joulecast lacks", 1);
  return get_count(status, map_of(type)->basic, count);
}

int pack(const void* buffer, int count, MPI_Datatype type, std::byte* packed, int size, int* position,
         MPI_Comm /*comm*/) {
  const Data data(buffer, count, type);
  require(std::cmp_less_equal(*position + data.size(), size), MPI_ERR_TRUNCATE);
  caller().host->time([&] { data.pack(packed + *position); });
  *position += static_cast<int>(data.size());
  return MPI_SUCCESS;
}

int unpack(const std::byte* packed, int size, int* position, void* buffer, int count, MPI_Datatype type,
           MPI_Comm /*comm*/) {
  const Data data(buffer, count, type);
  require(std::cmp_less_equal(*position + data.size(), size), MPI_ERR_TRUNCATE);
  caller().host->time([&] { data.unpack({packed + *position, data.size()}); });
  *position += static_cast<int>(data.size());
  return MPI_SUCCESS;
}

int pack_size(int count, MPI_Datatype type, MPI_Comm /*comm*/, int* size) {
  require(count >= 0 && std::in_range<int>(count * map_of(type)->size), MPI_ERR_COUNT);
  *size = static_cast<int>(count * map_of(type)->size);
  return MPI_SUCCESS;
}

}  // namespace joulecast::bridge
