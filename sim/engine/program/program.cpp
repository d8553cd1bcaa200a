#include "sim/engine/program/program.hpp"

#include <dlfcn.h>
#include <fmt/format.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <regex>

#include "sim/engine/program/blas_routines.hpp"
#include "sim/engine/program/program_rank.hpp"
#include "sim/engine/program/stand_ins.hpp"
#include "sim/io/input_error.hpp"

namespace joulecast {
namespace {

using bridge::Dialect;

constexpr std::string_view open_mpi = "libmpi.so.", simgrid = "libsimgrid.so.", cxx_bindings = "libmpi_cxx.so.";

/// The ranks share these, and what only they need: the system's own, the BLAS, and the MPI that the bridge replaces.
bool is_shared(std::string_view library) {
  constexpr std::array<std::string_view, 22> prefixes = {
      "ld-linux",     "libc.so",       "libm.so",     "libmvec.so",   "libdl.so",     "libpthread.so",
      "librt.so",     "libutil.so",    "libgcc_s.so", "libstdc++.so", "libquadmath",  "libblas",
      "libcblas",     "libopenblas",   "libblis",     "libmkl",       "libflexiblas", open_mpi,
      "libmpi_mpifh", "libmpi_usempi", "libopen-",    simgrid};
  return std::ranges::any_of(prefixes, [&](std::string_view each) { return library.starts_with(each); });
}

// NOLINTNEXTLINE(misc-no-recursion): libraries need libraries
void collect(void* handle, std::set<void*>& seen, std::vector<LoadedObject>& objects) {
  if (handle == nullptr || !seen.insert(handle).second) return;
  LoadedObject object(handle);
  for (const std::string_view library : object.needed()) {
    if (!is_shared(library))
      collect(dlopen(library.data(), RTLD_LAZY | RTLD_NOLOAD), seen, objects);  // NOLINT(*-data-usage)
  }
  objects.push_back(std::move(object));
}

void require_mpi(std::span<const LoadedObject> objects) {
  const auto any_needs = [&](std::string_view library) {
    return std::ranges::any_of(objects, [&](const LoadedObject& each) { return each.needs(library); });
  };
  const std::string file = printable(objects.back().file());
  if (any_needs("libmpich") || any_needs("libmpi.so.12"))
    throw InputError(file, "is linked to MPICH or one of its kin; build it with Open MPI's mpicc, or with smpicc");
  if (!any_needs(open_mpi) && !any_needs("libmpi_") && !any_needs(simgrid))
    throw InputError(file, "is not linked to Open MPI or SimGrid; name the MPI program itself, without a launcher");
}

/// The loader has preferred SimGrid's function to one that a library of the program defines.
void* profiling_wrapper(std::span<const LoadedObject> objects, const std::string& symbol) {
  if ((!symbol.starts_with("MPI_") && !symbol.starts_with("mpi_")) || symbol.starts_with("mpi_fortran_"))
    return nullptr;
  for (const LoadedObject& object : objects) {
    if (void* const own = dlsym(object.handle(), symbol.c_str()); object.holds(bridge::word_of(own))) return own;
  }
  return nullptr;
}

std::set<std::string> loaded_files() {
  std::set<std::string> files;
  const auto note = [](dl_phdr_info* object, std::size_t /*size*/, void* all) {
    static_cast<std::set<std::string>*>(all)->insert(object->dlpi_name);
    return 0;
  };
  dl_iterate_phdr(note, &files);
  return files;
}

/// Open MPI's mpi.h makes any C++ code import these for its inline bindings, whether it calls them or not.
bool is_for_cxx_bindings(const std::string& function) {
  static const std::regex imported(
      "MPI::Op::Init|MPI_(Accumulate|Get|Put|Cart_map|Grequest_complete|(Graph|Info|Intercomm|Status_set)."
      "*"
      "|Comm_(accept|connect|disconnect|remote_.*|spawn.*)|(Pack|Unpack)_external.*"
      "|Type_(create_darray|get_contents|get_envelope|.*_attr|.*_name)"
      "|Win_(call_errhandler|complete|delete_attr|fence|[gs]et_.*|lock|post|start|test|unlock|wait))");
  return std::regex_match(function, imported);
}

}  // namespace

Program::Program(void* handle, void* main, bool allows_missing) : main_(main) {
  std::set<void*> seen;
  std::vector<LoadedObject> objects;
  collect(handle, seen, objects);
  require_mpi(objects);
  is_for_smpi_ = objects.back().needs(simgrid);
  bridge::adopt_objects([&](const char* symbol) { return dlsym(handle, symbol); });
  image_ = std::make_unique<Image>(objects, [&](const LoadedObject& importer, std::string_view symbol, void* resolved) {
    void* const wrapper = profiling_wrapper(objects, std::string(symbol));
    return wrapper != nullptr ? wrapper : bind(importer, symbol, resolved);
  });
  at_start_ = loaded_files();
  name_missing(image_->objects().back(), allows_missing);
}

std::optional<std::string> Program::plug_in_with_mpi() const {
  for (const std::string& file : loaded_files()) {
    void* const handle = at_start_.contains(file) ? nullptr : dlopen(file.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (handle == nullptr) continue;
    const LoadedObject object(handle);
    for (const Elf64_Rela& relocation : object.relocations()) {
      const std::string_view symbol = object.name_of(relocation);
      if (symbol.starts_with("MPI_") || symbol.starts_with("mpi_")) return file;
    }
  }
  return std::nullopt;
}

void* Program::bind(const LoadedObject& importer, std::string_view symbol, void* resolved) {
  // A weak symbol that nothing defines stays so.
  if (resolved == nullptr) return nullptr;
  if (void* const own = stand_in(symbol)) return own;
  if (void* const mpi = bind_mpi(importer, symbol)) return mpi;
  const std::optional<BlasRoutine> routine = find_blas_routine(symbol);
  if (!routine) return nullptr;
  if (routine->level == 3) main_class_ = WorkClass::dense;
  void*& gate = gates_[std::string(symbol)];
  if (gate != nullptr) return gate;
  const auto handler = [routine = *routine, resolved](GateCall& call) {
    ProgramRank* const rank = ProgramRank::running();
    return rank != nullptr ? rank->call_blas(routine, resolved, call) : pass_on(resolved, call, routine.returns);
  };
  return gate = open_gate(handler, routine->returns);
}

void* Program::bind_mpi(const LoadedObject& importer, std::string_view symbol) {
  // The C++ bindings would write into an operation as if it were Open MPI's.
  if (symbol == "ompi_op_set_cxx_callback") return bind_missing(importer, "MPI::Op::Init");
  if (symbol.starts_with("PMPI_") || symbol.starts_with("pmpi_")) symbol.remove_prefix(1);
  const bool is_fortran = symbol.starts_with("mpi_") && symbol.ends_with('_') && !symbol.starts_with("mpi_fortran_") &&
                          !symbol.starts_with("mpi_sizeof_");
  // Names in capitals are variables.
  const bool is_c = symbol.starts_with("MPI_") && std::ranges::any_of(symbol, [](char each) { return each >= 'a'; });
  if (!is_c && !is_fortran) return nullptr;
  std::string_view name = symbol.substr(4);
  if (is_fortran) name.remove_suffix(name.ends_with("_f08_") ? 5 : 1);
  const bool is_for_smpi = importer.needs(simgrid) || (is_for_smpi_ && !importer.needs(open_mpi));
  if (is_fortran && is_for_smpi)
    throw InputError(printable(importer.file()), "was built with smpif90 or smpiff; build it with mpifort");
  const Dialect of_c = is_for_smpi ? Dialect::smpi : Dialect::c;
  const Dialect dialect = is_fortran ? Dialect::fortran : of_c;
  const bridge::Function* const function = bridge::find_function(name, dialect);
  if (function == nullptr)
    return bind_missing(importer, fmt::format("MPI_{:c}{}", std::toupper(*name.begin()), name.substr(1)));
  void*& gate = gates_[fmt::format("{} {}", function->name, std::to_underlying(dialect))];
  if (gate != nullptr) return gate;
  return gate = open_gate([function, dialect](GateCall& call) {
           return GateResult{ProgramRank::calling(function->name).call_mpi(*function, dialect, call)};
         });
}

void* Program::bind_missing(const LoadedObject& importer, const std::string& name) {
  missing_[importer.file()].insert(name);
  void*& gate = gates_[name];
  if (gate != nullptr) return gate;
  return gate = open_gate([name](GateCall& /*call*/) -> GateResult {
           ProgramRank::calling(name).abort(fmt::format("called {}, which joulecast lacks", name), 1);
         });
}

void Program::name_missing(const LoadedObject& program, bool allows_missing) {
  for (const LoadedObject& object : image_->objects()) {
    const std::string name = std::filesystem::path(object.file()).filename();
    std::set<std::string>& missing = missing_[object.file()];
    if (object.needs(cxx_bindings)) std::erase_if(missing, is_for_cxx_bindings);
    if (missing.empty() || name.starts_with(cxx_bindings)) continue;
    const std::string list = fmt::format("uses {}, which joulecast lacks", fmt::join(missing, ", "));
    if (&object == &program && !allows_missing)
      throw InputError(printable(object.file()), list + "; if this run needs none of that, add --allow-missing");
    fmt::print(stderr, "joulecast: {} {}; a call will end the run\n", printable(name), printable(list));
  }
}

}  // namespace joulecast
