#include "sim/engine/bridge/values.hpp"

#include <algorithm>
#include <array>

#include <unordered_map>
#include <utility>
#include <vector>

#include <boost/container/flat_map.hpp>

#include "sim/engine/bridge/constants.hpp"

namespace joulecast::bridge {
namespace {

constexpr std::size_t types = std::to_underlying(Type::request) + 1;
constexpr int first_listed = 128;

struct Predefined {
  Type type;
  const char* symbol;
  int number;  // in Fortran, as mpif-handles.h has it
  Word own;
  Word address = 0;
};

/// At the start of an adopted object, and so of each rank's copy of it. SMPI's objects start with a pointer.
constexpr Word adopted = 0xA5'6A'6F'75'6C'65'21'A5;

// SMPI has these only once a rank runs.
constexpr Word world = 1, self = 2;

std::vector<Predefined> predefined_objects() {
#define OBJECT(type, symbol, number, own) {Type::type, "ompi_" #symbol, number, word_of(own)}
#define TYPE(symbol, number, name) OBJECT(datatype, mpi_##symbol, number, MPI_##name)
#define OP(symbol, number, name) OBJECT(op, mpi_op_##symbol, number, MPI_##name)
  // Fortran's types become C's, because SMPI has wrong sizes or no reductions for several of its own.
  // clang-format off
  return {
      OBJECT(comm, mpi_comm_null, 2, 0), OBJECT(comm, mpi_comm_world, 0, world), OBJECT(comm, mpi_comm_self, 1, self),
      OBJECT(group, mpi_group_null, 0, 0), OBJECT(group, mpi_group_empty, 1, MPI_GROUP_EMPTY),
      OBJECT(request, request_null, 0, 0), OBJECT(info, mpi_info_null, 0, 0), OBJECT(info, mpi_info_env, 1, 0),
      OBJECT(errhandler, mpi_errhandler_null, 0, 0), OBJECT(errhandler, mpi_errors_are_fatal, 1, MPI_ERRORS_ARE_FATAL),
      OBJECT(errhandler, mpi_errors_return, 2, MPI_ERRORS_RETURN),
      OP(null, 0, OP_NULL), OP(max, 1, MAX), OP(min, 2, MIN), OP(sum, 3, SUM), OP(prod, 4, PROD), OP(land, 5, LAND),
      OP(band, 6, BAND), OP(lor, 7, LOR), OP(bor, 8, BOR), OP(lxor, 9, LXOR), OP(bxor, 10, BXOR),
      OP(maxloc, 11, MAXLOC), OP(minloc, 12, MINLOC),
      TYPE(datatype_null, 0, DATATYPE_NULL), TYPE(byte, 1, BYTE), TYPE(packed, 2, PACKED), TYPE(char, 34, CHAR),
      TYPE(signed_char, 36, SIGNED_CHAR), TYPE(unsigned_char, 35, UNSIGNED_CHAR), TYPE(wchar, 33, WCHAR),
      TYPE(short, 37, SHORT), TYPE(unsigned_short, 38, UNSIGNED_SHORT), TYPE(int, 39, INT),
      TYPE(unsigned, 40, UNSIGNED), TYPE(long, 41, LONG), TYPE(unsigned_long, 42, UNSIGNED_LONG),
      TYPE(long_long_int, 43, LONG_LONG), TYPE(unsigned_long_long, 44, UNSIGNED_LONG_LONG), TYPE(float, 45, FLOAT),
      TYPE(double, 46, DOUBLE), TYPE(long_double, 47, LONG_DOUBLE), TYPE(float_int, 48, FLOAT_INT),
      TYPE(double_int, 49, DOUBLE_INT), TYPE(longdbl_int, 50, LONG_DOUBLE_INT), TYPE(long_int, 51, LONG_INT),
      TYPE(2int, 52, 2INT), TYPE(short_int, 53, SHORT_INT), TYPE(int8_t, 58, INT8_T), TYPE(uint8_t, 59, UINT8_T),
      TYPE(int16_t, 60, INT16_T), TYPE(uint16_t, 61, UINT16_T), TYPE(int32_t, 62, INT32_T),
      TYPE(uint32_t, 63, UINT32_T), TYPE(int64_t, 64, INT64_T), TYPE(uint64_t, 65, UINT64_T), TYPE(aint, 66, AINT),
      TYPE(offset, 67, OFFSET), TYPE(count, 72, COUNT), TYPE(c_bool, 68, C_BOOL),
      TYPE(c_float_complex, 69, C_FLOAT_COMPLEX), TYPE(c_double_complex, 70, C_DOUBLE_COMPLEX),
      TYPE(c_long_double_complex, 71, C_LONG_DOUBLE_COMPLEX), TYPE(cxx_bool, 54, C_BOOL),
      TYPE(cxx_cplex, 55, C_FLOAT_COMPLEX), TYPE(cxx_dblcplex, 56, C_DOUBLE_COMPLEX),
      TYPE(cxx_ldblcplex, 57, C_LONG_DOUBLE_COMPLEX), TYPE(character, 5, CHAR), TYPE(logical, 6, INT),
      TYPE(logical1, 29, INT8_T), TYPE(logical2, 30, INT16_T), TYPE(logical4, 31, INT), TYPE(logical8, 32, INT64_T),
      TYPE(integer, 7, INT), TYPE(integer1, 8, INT8_T), TYPE(integer2, 9, INT16_T), TYPE(integer4, 10, INT),
      TYPE(integer8, 11, INT64_T), TYPE(real, 13, FLOAT), TYPE(real4, 14, FLOAT), TYPE(real8, 15, DOUBLE),
      TYPE(dblprec, 17, DOUBLE), TYPE(cplex, 18, C_FLOAT_COMPLEX), TYPE(complex8, 19, C_FLOAT_COMPLEX),
      TYPE(complex16, 20, C_DOUBLE_COMPLEX), TYPE(dblcplex, 22, C_DOUBLE_COMPLEX), TYPE(2real, 23, 2FLOAT),
      TYPE(2dblprec, 24, 2DOUBLE), TYPE(2integer, 25, 2INT),
      // Those that the bridge lacks are refused as null ones are.
      TYPE(real16, 16, DATATYPE_NULL), TYPE(complex32, 21, DATATYPE_NULL), TYPE(integer16, 12, DATATYPE_NULL),
      TYPE(2cplex, 26, DATATYPE_NULL), TYPE(2dblcplex, 27, DATATYPE_NULL), OP(replace, 13, OP_NULL), OP(no_op, 14, OP_NULL),
  };
  // clang-format on
}

struct Tables {
  struct OfType {
    std::vector<std::pair<long, long>> constants;  // Open MPI's, and SMPI's
    std::array<const Predefined*, first_listed> by_number{};
    boost::container::flat_map<Word, const Predefined*> by_own;
  };

  Tables() {
    const std::array own = {JOULECAST_MPI_CONSTANTS(JOULECAST_MPI_CONSTANT)};
    for (std::size_t i = 0; i < own.size(); ++i)
      of(own[i].type).constants.emplace_back(open_mpi_constants()[i].value, own[i].value);
    for (const Predefined& each : objects) {
      of(each.type).by_number[each.number] = &each;
      of(each.type).by_own.try_emplace(each.own, &each);
    }
  }

  OfType& of(Type type) { return by_type[std::to_underlying(type)]; }

  std::vector<Predefined> objects = predefined_objects();
  std::array<OfType, types> by_type;
  // An address stays listed after its object has gone, for the next object that gets it.
  std::vector<Word> listed;
  std::unordered_map<Word, int> positions;
  // Fortran's constants that are variables.
  Word bottom = 0, in_place = 0, no_status = 0, no_statuses = 0;
};

Tables& tables() {
  static Tables all;
  return all;
}

Word handle_to_smpi(Type type, Word value, Dialect dialect, Caller& by) {
  const Predefined* object = nullptr;
  if (dialect == Dialect::fortran) {
    const std::size_t number = as<unsigned>(value);
    if (number >= first_listed && number - first_listed < tables().listed.size())
      return tables().listed[number - first_listed];
    if (number < first_listed) object = tables().of(type).by_number[number];
  } else if (value != 0) {
    if (*as<const Word*>(value) != adopted) return value;
    object = static_cast<const Predefined*>(as<const ObjectRoom*>(value)->meaning);
  }
  // SMPI refuses a null handle, and so one that is not valid.
  if (object == nullptr || object->type != type) return type == Type::datatype ? word_of(MPI_DATATYPE_NULL) : 0;
  if (object->own == world) return word_of(MPI_COMM_WORLD);
  return object->own == self ? word_of(by.self = MPI_COMM_SELF) : object->own;
}

Word handle_from_smpi(Type type, Word value, Dialect dialect, const Caller& to) {
  Word own = value;
  if (value == word_of(MPI_COMM_WORLD)) own = world;
  if (value != 0 && value == word_of(to.self)) own = self;
  const auto& predefined = tables().of(type).by_own;
  if (const auto found = predefined.find(own); found != predefined.end())
    return dialect == Dialect::fortran ? found->second->number : to.host->moved(found->second->address);
  if (dialect == Dialect::c) return value;
  const auto [entry, is_new] = tables().positions.try_emplace(value, tables().listed.size());
  if (is_new) tables().listed.push_back(value);
  return first_listed + entry->second;
}

}  // namespace

Word to_smpi(Type type, Word value, Dialect dialect, Caller& by) {
  if (dialect == Dialect::smpi || type == Type::pointer || type == Type::integer) return value;
  if (is_handle(type)) return handle_to_smpi(type, value, dialect, by);
  if (type == Type::buffer && dialect == Dialect::fortran) {
    if (value == by.host->moved(tables().in_place)) return word_of(MPI_IN_PLACE);
    if (value == by.host->moved(tables().bottom)) return word_of(MPI_BOTTOM);
  }
  const long number = is_integer(type) ? as<int>(value) : as<long>(value);
  for (const auto& [theirs, own] : tables().of(type).constants) {
    if (number == theirs) return own;
  }
  return value;
}

Word from_smpi(Type type, Word value, Dialect dialect, const Caller& to) {
  if (dialect == Dialect::smpi || (type == Type::error && value == MPI_SUCCESS)) return value;
  if (is_handle(type)) return handle_from_smpi(type, value, dialect, to);
  for (const auto& [theirs, own] : tables().of(type).constants) {
    if (as<int>(value) == own) return theirs;
  }
  return type == Type::index && dialect == Dialect::fortran ? value + 1 : value;
}

bool is_ignored(Word status, Dialect dialect, const Caller& by) {
  return status == 0 || (dialect == Dialect::fortran && (status == by.host->moved(tables().no_status) ||
                                                         status == by.host->moved(tables().no_statuses)));
}

void adopt_objects(const std::function<void*(const char* symbol)>& find) {
  for (Predefined& each : tables().objects) {
    each.address = word_of(find(each.symbol));
    if (each.address != 0) *as<ObjectRoom*>(each.address) = {adopted, &each};
  }
  tables().bottom = word_of(find("mpi_fortran_bottom_"));
  tables().in_place = word_of(find("mpi_fortran_in_place_"));
  tables().no_status = word_of(find("mpi_fortran_status_ignore_"));
  tables().no_statuses = word_of(find("mpi_fortran_statuses_ignore_"));
}

}  // namespace joulecast::bridge
