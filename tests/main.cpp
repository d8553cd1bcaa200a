#define BOOST_TEST_MODULE joulecast
#include <boost/test/unit_test.hpp>
#include <stdexcept>

#include "kernels/seam.hpp"

// The tests link the kernels for their dry runs, which call no BLAS. Whole solves run in the real programs.
joulecast::Machine& joulecast::this_machine() { throw std::logic_error("the test program is no rank"); }
