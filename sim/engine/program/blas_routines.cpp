#include "sim/engine/program/blas_routines.hpp"

#include <algorithm>
#include <cctype>
#include <cmath>
#include <ranges>
#include <span>

#include "kernels/blas_work.hpp"

namespace joulecast {
namespace {

using bridge::as;

/// By their positions among the integers and pointers.
class Arguments {
 public:
  Arguments(std::span<const bridge::Word> words, bool is_cblas) : words_(words), is_cblas_(is_cblas) {}

  [[nodiscard]] int integer(int i) const { return is_cblas_ ? as<int>(words_[i]) : *as<const int*>(words_[i]); }
  double operator[](int i) const { return std::max(0, integer(i)); }
  [[nodiscard]] bool is_left() const { return is(0, 'l', 141); }
  [[nodiscard]] bool is_unit() const { return is(3, 'u', 132); }

 private:
  [[nodiscard]] bool is(int i, char letter, int code) const {
    return is_cblas_ ? as<int>(words_[i]) == code : std::tolower(*as<const unsigned char*>(words_[i])) == letter;
  }

  std::span<const bridge::Word> words_;
  bool is_cblas_;
};

struct Family {
  int level;
  std::string_view stems;
  Work (*work)(const BlasWork&, const Arguments&);
  // Of level 1, which takes n, perhaps a scalar, and then each vector with its stride:
  int vectors = 0;
  bool has_scalar = false;
};

#define FAMILY(level, stems, work, ...)                                                                         \
  Family {                                                                                                      \
    level, stems, [](const BlasWork& blas, const Arguments& a) { return blas.work; } __VA_OPT__(, ) __VA_ARGS__ \
  }

constexpr std::array families = {
    FAMILY(1, "axpy", axpy(a[0]), 2, true),
    FAMILY(1, "scal", scal(a[0]), 1, true),
    FAMILY(1, "copy", copy(a[0]), 2),
    FAMILY(1, "swap", swap(a[0]), 2),
    FAMILY(1, "amax", iamax(a[0]), 1),
    FAMILY(1, "rot", rot(a[0]), 2),
    FAMILY(1, "dot dotu dotc dotu_sub dotc_sub", sum(a[0], 2, 2), 2),
    FAMILY(1, "nrm2", sum(a[0], 2, 1), 1),
    FAMILY(1, "asum", sum(a[0], 1, 1), 1),
    FAMILY(2, "gemv", gemv(a[1] * a[2], 1, a[1] + a[2])),
    FAMILY(2, "gbmv", gemv(std::min(a[1], a[2]) * (a[3] + a[4] + 1), 1, a[1] + a[2])),
    FAMILY(2, "symv hemv spmv hpmv", gemv(a[1] * (a[1] + 1) / 2, 2, 2 * a[1])),
    FAMILY(2, "sbmv hbmv", gemv(a[1] * (a[2] + 1), 2, 2 * a[1])),
    FAMILY(2, "trmv trsv tpmv tpsv", gemv(a[3] * (a[3] + 1) / 2, 1, a[3])),
    FAMILY(2, "tbmv tbsv", gemv(a[3] * (a[4] + 1), 1, a[3])),
    FAMILY(2, "ger geru gerc", ger(a[0], a[1])),
    FAMILY(2, "syr her spr hpr", ger(a[1], (a[1] + 1) / 2)),
    FAMILY(2, "syr2 her2 spr2 hpr2", ger(a[1], a[1] + 1)),
    FAMILY(3, "gemm", gemm(a[2], a[3], a[4])),
    FAMILY(3, "symm hemm", gemm(a[2], a[3], a[a.is_left() ? 2 : 3])),
    FAMILY(3, "syrk herk", gemm(a[2], (a[2] + 1) / 2, a[3])),
    FAMILY(3, "syr2k her2k", gemm(a[2], (a[2] + 1) / 2, 2 * a[3])),
    FAMILY(3, "trmm trsm", trsm(a[a.is_left() ? 4 : 5], a[a.is_left() ? 5 : 4], a.is_unit())),
};

const Family* family_of(std::string_view stem) {
  const auto* const found = std::ranges::find_if(families, [&](const Family& each) {
    return std::ranges::any_of(std::views::split(each.stems, ' '),
                               [&](const auto& own) { return std::string_view(own) == stem; });
  });
  return found == families.end() ? nullptr : found;
}

/// A routine of a family, in one precision and one interface.
struct Variant {
  const Family* family;
  BlasWork blas;
  bool is_cblas;
  bool is_complex;
  bool has_real_scalar;  // or result

  Work operator()(const GateCall& call) const {
    // The CBLAS has the order of a matrix first.
    const Arguments arguments(std::span(call.words).subspan(is_cblas && family->level > 1 ? 1 : 0), is_cblas);
    Work work = family->work(blas, arguments);
    if (is_complex) {
      work.flops = work.flops * (has_real_scalar ? 2 : 4);
      work.bytes = work.bytes * 2;
      work.working_set = work.working_set * 2;
    }
    return family->level == 1 ? with_strides(work, arguments) : work;
  }

  /// An entry in a row of a matrix moves a whole cache line, and the next call goes to another row of all that it
  /// spans.
  [[nodiscard]] Work with_strides(Work work, const Arguments& arguments) const {
    const double entries_in_line = 64.0 / word_size(blas.precision) / (is_complex ? 2 : 1);
    const int first = family->has_scalar && !(is_cblas && has_real_scalar) ? 3 : 2;
    double moved = 0;
    double spanned = 1;
    for (int vector = 0; vector < family->vectors; ++vector) {
      const double stride = std::max(1.0, std::abs(1.0 * arguments.integer(first + 2 * vector)));
      moved += std::min(stride, entries_in_line) / family->vectors;
      spanned = std::max(spanned, stride / family->vectors);
    }
    work.bytes = work.bytes * moved;
    work.working_set = work.working_set * spanned;
    return work;
  }
};

}  // namespace

std::optional<BlasRoutine> find_blas_routine(std::string_view symbol) {
  const bool is_cblas = symbol.starts_with("cblas_");
  if (!is_cblas && !symbol.ends_with('_')) return std::nullopt;
  const std::string_view name = is_cblas ? symbol.substr(6) : symbol.substr(0, symbol.size() - 1);
  // A complex routine with a real scalar or result has two letters.
  for (const std::string_view prefix : {"s", "d", "c", "z", "is", "id", "ic", "iz", "sc", "dz", "cs", "zd"}) {
    const Family* const family = name.starts_with(prefix) ? family_of(name.substr(prefix.size())) : nullptr;
    if (family == nullptr) continue;
    const BlasWork blas{prefix.find_first_of("dz") != std::string_view::npos ? Precision::double_precision
                                                                             : Precision::single_precision};
    const bool is_complex = prefix.find_first_of("cz") != std::string_view::npos;
    const Variant work{family, blas, is_cblas, is_complex, !is_complex || (prefix.size() == 2 && prefix[0] != 'i')};
    return BlasRoutine{family->level, name == "zdotu" || name == "zdotc" ? Returns::two_reals : Returns::plain, work};
  }
  return std::nullopt;
}

}  // namespace joulecast
