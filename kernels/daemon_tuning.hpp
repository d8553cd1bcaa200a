// The sizes that pdgemm-daemon chooses for itself.
#pragma once

#include "kernels/matrix_layout.hpp"
#include "sim/model/problem.hpp"
#include "sim/model/site.hpp"

namespace joulecast {

/// Collective where the site's links are asked for. Throws Refusal if the threshold holds no panel, or if the chunk
/// that was given makes too many messages.
Tuned tune_daemon(const Problem& problem, const Site& site);

/// The entries of one panel of each factor of which a rank needs a copy. A factor that is not broadcast needs none.
inline long copied_entries(const MatrixLayout& layout) {
  return long{layout.size_of(0)} *
         ((layout.columns.parts > 1 ? layout.height : 0) + (layout.rows.parts > 1 ? layout.width : 0));
}

}  // namespace joulecast
