#include "sim/engine/bridge/callbacks.hpp"

#include <algorithm>
#include <array>
#include <limits>
#include <optional>
#include <utility>
#include <vector>

#include "sim/engine/bridge/values.hpp"

namespace joulecast::bridge {
namespace {

constexpr std::size_t most_operations = 64;
/// Above all predefined keys.
constexpr int first_key = 1000;

struct Operation {
  MPI_User_function* function;
  Dialect dialect;

  friend bool operator==(const Operation&, const Operation&) = default;
};

struct Key {
  MPI_Comm_copy_attr_function* copy;
  MPI_Comm_delete_attr_function* forget;
  void* state;
  Dialect dialect;
};

struct Callbacks {
  std::vector<Operation> operations;
  std::vector<Key> keys;
  std::map<MPI_Comm, std::map<int, void*>> attributes;
};

Callbacks& own() {
  static std::map<const Caller*, Callbacks> by_rank;
  return by_rank[&caller()];
}

void apply(std::size_t index, void* in, void* inout, int* count, MPI_Datatype type) {
  Caller& by = caller();
  const auto [function, dialect] = own().operations[index];
  const auto spelt = by.spellings.find(type);
  // Fortran reads the lower half.
  Word handle = spelt != by.spellings.end() ? spelt->second : from_smpi(Type::datatype, word_of(type), dialect, by);
  by.host->call_back([&] { function(in, inout, count, reinterpret_cast<MPI_Datatype*>(&handle)); });
}

/// SMPI tells a function nothing of its operation, so each position has a function of its own.
template <std::size_t... index>
constexpr std::array<MPI_User_function*, sizeof...(index)> appliers(std::index_sequence<index...> /*unused*/) {
  return {[](void* in, void* inout, int* count, MPI_Datatype* type) { apply(index, in, inout, count, *type); }...};
}

std::optional<Key> find_key(int key) {
  const bool is_valid = key >= first_key && key - first_key < std::ssize(own().keys);
  return is_valid ? std::optional(own().keys[key - first_key]) : std::nullopt;
}

MPI_Comm as_seen(MPI_Comm comm, const Key& key) {
  return as<MPI_Comm>(from_smpi(Type::comm, word_of(comm), key.dialect, caller()));
}

}  // namespace

int create_op(MPI_User_function* function, int commutes, MPI_Op* op) {
  static constexpr std::array all = appliers(std::make_index_sequence<most_operations>());
  std::vector<Operation>& known = own().operations;
  const Operation operation{function, caller().dialect};
  const std::size_t index = std::ranges::find(known, operation) - known.begin();
  if (index == most_operations) caller().host->abort("has over 64 functions for operations, which is the limit", 1);
  if (index == known.size()) known.push_back(operation);
  return PMPI_Op_create(all[index], commutes, op);
}

int create_key(MPI_Comm_copy_attr_function* copy, MPI_Comm_delete_attr_function* forget, int* key, void* state) {
  *key = first_key + static_cast<int>(own().keys.size());
  own().keys.push_back({copy, forget, state, caller().dialect});
  return MPI_SUCCESS;
}

int free_key(int* key) { return find_key(std::exchange(*key, MPI_KEYVAL_INVALID)) ? MPI_SUCCESS : MPI_ERR_KEYVAL; }

int set_attribute(MPI_Comm comm, int key, void* value) {
  const int error = delete_attribute(comm, key);
  if (error == MPI_SUCCESS) own().attributes[comm][key] = value;
  return error;
}

int get_attribute(MPI_Comm comm, int key, void* value, int* flag) {
  static const std::map<int, int> predefined = {{MPI_TAG_UB, std::numeric_limits<int>::max()},
                                                {MPI_WTIME_IS_GLOBAL, 1}};
  if (const auto found = predefined.find(key); found != predefined.end()) {
    *static_cast<Word*>(value) =
        caller().dialect == Dialect::fortran ? word_of(found->second) : word_of(&found->second);
    *flag = 1;
    return MPI_SUCCESS;
  }
  const std::map<int, void*>& attributes = own().attributes[comm];
  *flag = attributes.contains(key) ? 1 : 0;
  if (*flag != 0) *static_cast<void**>(value) = attributes.at(key);
  return MPI_SUCCESS;
}

int delete_attribute(MPI_Comm comm, int key) {
  const std::optional<Key> of = find_key(key);
  if (!of) return MPI_ERR_KEYVAL;
  const auto attribute = own().attributes[comm].extract(key);
  int error = MPI_SUCCESS;
  if (attribute && of->forget != nullptr) {
    MPI_Comm seen = as_seen(comm, *of);
    caller().host->call_back([&] { error = of->forget(seen, key, attribute.mapped(), of->state); });
  }
  return error == MPI_SUCCESS ? MPI_SUCCESS : MPI_ERR_OTHER;
}

int copy_attributes(MPI_Comm from, MPI_Comm to) {
  for (const auto& [key, value] : auto(own().attributes[from])) {
    const Key of = own().keys[key - first_key];
    void* copy = value;
    int flag = word_of(of.copy) == word_of(MPI_DUP_FN) ? 1 : 0;
    int error = MPI_SUCCESS;
    if (flag == 0 && of.copy != nullptr) {
      MPI_Comm seen = as_seen(from, of);
      caller().host->call_back([&] { error = of.copy(seen, key, of.state, value, static_cast<void*>(&copy), &flag); });
    }
    if (error != MPI_SUCCESS) return MPI_ERR_OTHER;
    if (flag != 0) own().attributes[to][key] = copy;
  }
  return MPI_SUCCESS;
}

int delete_attributes(MPI_Comm comm) {
  while (!own().attributes[comm].empty()) {
    if (const int error = delete_attribute(comm, own().attributes[comm].rbegin()->first); error != MPI_SUCCESS)
      return error;
  }
  own().attributes.erase(comm);
  return MPI_SUCCESS;
}

}  // namespace joulecast::bridge
