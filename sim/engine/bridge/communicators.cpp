#include "sim/engine/bridge/communicators.hpp"

#include <deque>
#include <limits>
#include <utility>

#include "sim/engine/bridge/values.hpp"

namespace joulecast::bridge {
namespace {

struct Key {
  MPI_Comm_copy_attr_function* copy;
  MPI_Comm_delete_attr_function* forget;
  void* state;
  Dialect dialect;

  [[nodiscard]] MPI_Comm handle_of(MPI_Comm comm) const {
    return as<MPI_Comm>(from_smpi(Type::comm, word_of(comm), dialect, caller()));
  }
};

/// Above all predefined keys.
constexpr int first_key = 1000;
std::deque<Key> keys;  // of all ranks

const Key& key_of(int key) {
  require(key >= first_key && key - first_key < std::ssize(keys), MPI_ERR_KEYVAL);
  return keys[key - first_key];
}

Communicator& own(MPI_Comm comm) {
  require(comm != MPI_COMM_NULL, MPI_ERR_COMM);
  return caller().communicators[comm];
}

int inherit_handler(MPI_Comm from, MPI_Comm to) {
  if (to != MPI_COMM_NULL) own(to).returns_errors = own(from).returns_errors;
  return MPI_SUCCESS;
}

void copy_attribute(MPI_Comm from, MPI_Comm to, int key, void* value) {
  const Key& of = key_of(key);
  void* copy = value;
  int flag = word_of(of.copy) == word_of(MPI_DUP_FN) ? 1 : 0;
  int error = MPI_SUCCESS;
  if (flag == 0 && of.copy != nullptr) {
    MPI_Comm handle = of.handle_of(from);
    caller().host->call_back([&] { error = of.copy(handle, key, of.state, value, static_cast<void*>(&copy), &flag); });
  }
  require(error == MPI_SUCCESS, MPI_ERR_OTHER);
  if (flag != 0) own(to).attributes[key] = copy;
}

}  // namespace

int duplicate(MPI_Comm comm, MPI_Comm* copy) {
  check(PMPI_Comm_dup(comm, copy));
  own(*copy).axes = own(comm).axes;
  for (const auto& [key, value] : auto(own(comm).attributes)) copy_attribute(comm, *copy, key, value);
  return inherit_handler(comm, *copy);
}

int create_comm(MPI_Comm comm, MPI_Group group, MPI_Comm* part) {
  check(PMPI_Comm_create(comm, group, part));
  return inherit_handler(comm, *part);
}

int create_for_group(MPI_Comm comm, MPI_Group group, int /*tag*/, MPI_Comm* part) {
  // In SMPI only the group takes part anyway.
  return create_comm(comm, group, part);
}

int split(MPI_Comm comm, int colour, int key, MPI_Comm* part) {
  check(PMPI_Comm_split(comm, colour, key, part));
  return inherit_handler(comm, *part);
}

int split_by_node(MPI_Comm comm, int type, int key, MPI_Info /*info*/, MPI_Comm* part) {
  require(type == MPI_UNDEFINED || type == MPI_COMM_TYPE_SHARED, MPI_ERR_ARG);
  // To SMPI each socket is a host.
  return split(comm, type == MPI_UNDEFINED ? MPI_UNDEFINED : caller().host->node(), key, part);
}

int free_comm(MPI_Comm* comm) {
  require(*comm != MPI_COMM_WORLD && *comm != caller().self, MPI_ERR_COMM);
  delete_attributes(*comm);
  caller().communicators.erase(*comm);
  return PMPI_Comm_free(comm);
}

int parent_comm(MPI_Comm* parent) {
  *parent = MPI_COMM_NULL;
  return MPI_SUCCESS;
}

int set_handler(MPI_Comm comm, MPI_Errhandler handler) {
  require(handler == MPI_ERRORS_RETURN || handler == MPI_ERRORS_ARE_FATAL, MPI_ERR_ARG);
  own(comm).returns_errors = handler == MPI_ERRORS_RETURN;
  return MPI_SUCCESS;
}

int get_handler(MPI_Comm comm, MPI_Errhandler* handler) {
  *handler = own(comm).returns_errors ? MPI_ERRORS_RETURN : MPI_ERRORS_ARE_FATAL;
  return MPI_SUCCESS;
}

int free_handler(MPI_Errhandler* handler) {
  *handler = MPI_ERRHANDLER_NULL;
  return MPI_SUCCESS;
}

int create_key(MPI_Comm_copy_attr_function* copy, MPI_Comm_delete_attr_function* forget, int* key, void* state) {
  *key = first_key + static_cast<int>(keys.size());
  keys.push_back({copy, forget, state, caller().dialect});
  return MPI_SUCCESS;
}

int free_key(int* key) {
  key_of(std::exchange(*key, MPI_KEYVAL_INVALID));
  return MPI_SUCCESS;
}

int set_attribute(MPI_Comm comm, int key, void* value) {
  delete_attribute(comm, key);
  own(comm).attributes[key] = value;
  return MPI_SUCCESS;
}

int get_attribute(MPI_Comm comm, int key, void* value, int* flag) {
  static const std::map<int, int> predefined = {{MPI_TAG_UB, std::numeric_limits<int>::max()},
                                                {MPI_WTIME_IS_GLOBAL, 1},
                                                {MPI_APPNUM, 0},
                                                {MPI_UNIVERSE_SIZE, size_of(MPI_COMM_WORLD)}};
  const std::map<int, void*>& attributes = own(comm).attributes;
  *flag = predefined.contains(key) || attributes.contains(key) ? 1 : 0;
  if (attributes.contains(key)) *static_cast<void**>(value) = attributes.at(key);
  if (!predefined.contains(key)) return MPI_SUCCESS;
  const int& number = predefined.at(key);
  *static_cast<Word*>(value) = caller().dialect == Dialect::fortran ? word_of(number) : word_of(&number);
  return MPI_SUCCESS;
}

int delete_attribute(MPI_Comm comm, int key) {
  const Key& of = key_of(key);
  const auto attribute = own(comm).attributes.extract(key);
  int error = MPI_SUCCESS;
  if (attribute && of.forget != nullptr) {
    MPI_Comm handle = of.handle_of(comm);
    caller().host->call_back([&] { error = of.forget(handle, key, attribute.mapped(), of.state); });
  }
  require(error == MPI_SUCCESS, MPI_ERR_OTHER);
  return MPI_SUCCESS;
}

void delete_attributes(MPI_Comm comm) {
  while (!own(comm).attributes.empty()) delete_attribute(comm, own(comm).attributes.rbegin()->first);
}

}  // namespace joulecast::bridge
