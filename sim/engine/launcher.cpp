#include "sim/engine/launcher.hpp"

#include <simgrid/s4u/Actor.hpp>
#include <simgrid/s4u/Engine.hpp>
#include <simgrid/s4u/Host.hpp>

#include "sim/engine/simulated_job.hpp"
#include "sim/engine/smpi_runtime.hpp"
#include "sim/io/arguments.hpp"

namespace joulecast {

namespace s4u = simgrid::s4u;

void launch(const std::string& platform_file, int ranks, const Launch& how) {
  constexpr const char* instance = "joulecast";
  std::vector<std::string> options = how.options;
  options.insert(options.begin(), instance);
  std::vector<char*> arguments = argument_vector(options);
  int count = static_cast<int>(options.size());

  smpi::declare_options();
  const s4u::Engine engine(&count, arguments.data());
  engine.load_platform(platform_file);
  smpi::start(instance, ranks);
  s4u::Engine::on_deadlock_cb(how.on_deadlock);
  how.prepare();

  const Layout layout(ranks, loaded_platform().placement);
  for (int rank = 0; rank < ranks; ++rank) {
    const std::string name = std::to_string(rank);
    const s4u::ActorPtr actor = s4u::Actor::create(
        name, s4u::Host::by_name(socket_host(layout, layout.socket_of(rank))), [&how, rank] { how.rank_main(rank); });
    actor->set_property("instance_id", instance);
    actor->set_property("rank", name);
  }
  engine.run();
}

}  // namespace joulecast
