#pragma once

#include <string>
#include <vector>

namespace joulecast {

/// The words as C's argv, with a null at the end. It points into them.
inline std::vector<char*> argument_vector(std::vector<std::string>& words) {
  std::vector<char*> pointers(words.size() + 1);
  for (std::size_t i = 0; i < words.size(); ++i) pointers[i] = words[i].data();
  return pointers;
}

}  // namespace joulecast
