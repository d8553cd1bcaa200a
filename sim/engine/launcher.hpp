// What smpirun does, without its shell script and its temporary files.
#pragma once

#include <functional>
#include <string>

namespace joulecast {

/// Loads a platform written by platform_xml(), and runs `rank_main` on each rank. A process can do this once.
void launch(const std::string& platform_file, int ranks, const std::function<void()>& rank_main);

}  // namespace joulecast
