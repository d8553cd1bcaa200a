#include "sim/io/runs_file.hpp"

#include <fmt/format.h>
#include <sys/file.h>

#include <algorithm>
#include <array>
#include <cerrno>
#include <cmath>
#include <cstdio>
#include <cstring>
#include <memory>
#include <utility>

#include "kernels/kernel_list.hpp"
#include "sim/io/csv_file.hpp"
#include "sim/io/files.hpp"
#include "sim/io/option_keys.hpp"
#include "sim/io/sparse_file.hpp"
#include "sim/io/table.hpp"
#include "sim/io/values.hpp"
#include "sim/model/feasibility.hpp"

namespace joulecast {
namespace {

namespace fs = std::filesystem;

/// In the order of Activity.
const std::array<std::string, 9> probe_names = {"idle",      "polling",  "stream",     "blas-gemm", "plain-loop",
                                                "ping-pong", "gpu-copy", "gpu-stream", "gpu-gemm"};

constexpr double longest_time = 1e8;

Record record_of(const MeasuredRun& run) {
  const Configuration& asked = run.configuration;
  const Problem& problem = asked.problem;
  const auto given = [](bool is_given, const Cell& cell) { return is_given ? cell : Cell(); };
  const bool is_kernel = run.activity == Activity::kernel;
  const Record record = {
      {"run", run.name},
      {"kernel", problem.kernel},
      {"precision", given(is_kernel || run.activity == Activity::stream, to_text(problem.precision))},
      {"n", given(run.activity > Activity::polling, long{problem.n})},
      {"block", given(is_kernel && kernel_named(problem.kernel).has_block, long{problem.block})},
      {"ranks", long{asked.ranks}},
      {"nodes", long{run.nodes}},
      {"placement", to_text(asked.placement)},
      {"time_s", run.time.value},
      {"time_resolution_s", run.time_resolution.value},
      {"window_s", run.window.value},
      {"package_j", cell_of(run.energies.package)},
      {"dram_j", cell_of(run.energies.dram)},
      {"energy_j", run.energies.both ? Cell((*run.energies.both + run.energies.gpu.value_or(Joules())).value) : Cell()},
      {"wall_j", cell_of(run.energies.wall)},
      {"window_resolution_s", run.window_resolution.value},
      {"grid", given(is_kernel, to_text(problem.grid))},
      {"power_cap_w", cell_of(asked.throttle.power_cap)},
      {"frequency_ghz", cell_of(asked.throttle.frequency, 1e9)},
      {"other_load", run.other_load},
      {"meter", run.meter},
      {"processor", run.processor},
      {"gpu_j", cell_of(run.energies.gpu)},
      {"metered_gpus", run.metered_gpus ? Cell(long{*run.metered_gpus}) : Cell()},
      {"start_s", run.start ? Cell(fmt::format("{:.3f}", run.start->value)) : Cell()}};
  return joined(record, option_record(is_kernel ? problem : Problem()));
}

CsvFile open_table(const std::string& name, std::string_view text) {
  std::vector<std::string> known = {"flops", "dram_bytes", "metered_sockets", "program"};
  MeasuredRun blank;
  blank.activity = Activity::idle;
  for (const Field& field : record_of(blank)) known.emplace_back(field.column);
  CsvFile table(name, text, "time_s", known);
  for (const char* column : {"ranks", "placement"}) table.require(column);
  if (!table.has("flops") && !table.has("program")) table.require("kernel");
  return table;
}

class RowReader {
 public:
  RowReader(const CsvFile& table, const CsvFile::Row& row, fs::path folder)
      : table_(table), row_(row), folder_(std::move(folder)) {}

  MeasuredRun read() {
    run_.name = printable(table_.text(row_, "run"));
    run_.place = table_.place(row_);
    run_.meter = printable(table_.text(row_, "meter"));
    run_.processor = printable(table_.text(row_, "processor"));
    run_.other_load = number("other_load", 0, 1e6).value_or(0);
    read_activity();
    read_layout();
    if (run_.activity != Activity::idle) read_throttle();
    read_problem();
    read_times();
    read_energies();
    return run_;
  }

 private:
  [[noreturn]] void fail(std::string_view cause) const { throw InputError(run_.place, cause); }

  template <class Value>
  [[nodiscard]] Value needed(const std::optional<Value>& value, std::string_view column) const {
    if (!value) fail(fmt::format("{} is empty, and this run needs it", column));
    return *value;
  }

  [[nodiscard]] std::optional<double> number(const std::string& column, double min, double max) const {
    return table_.number(row_, column, min, max);
  }

  void read_activity() {
    std::vector<std::string> names = kernel_words();
    names.insert(names.begin(), probe_names.begin(), probe_names.end());
    std::string& word = run_.configuration.problem.kernel;
    word = printable(table_.text(row_, "kernel"));
    if (const std::string program = printable(table_.text(row_, "program")); !program.empty()) {
      if (!word.empty()) fail("give a kernel or a program, not both");
      word = program;
      run_.activity = Activity::program;
      return;
    }
    const auto flops = number("flops", 0, 1e30);
    const auto bytes = number("dram_bytes", 0, 1e30);
    const bool is_ours = std::ranges::any_of(names, [&](const std::string& name) { return same_word(name, word); });
    if (!is_ours && (flops || bytes)) {
      run_.activity = Activity::counted;
      run_.flops = Flops(needed(flops, "flops"));
      run_.dram_bytes = Bytes(needed(bytes, "dram_bytes"));
      return;
    }
    if (word.empty()) fail("give a kernel, a program, or the flops and dram_bytes of another program");
    const std::size_t position = located(run_.place, [&] { return parse_choice("kernel", word, names); });
    word = names[position];
    run_.activity = static_cast<Activity>(std::min(position, probe_names.size()));
  }

  void read_layout() {
    Configuration& asked = run_.configuration;
    const auto nodes = table_.count(row_, "nodes", 1, 1'000'000);
    run_.metered_sockets = table_.count(row_, "metered_sockets", 1, 1'000'000);
    run_.metered_gpus = table_.count(row_, "metered_gpus", 1, 1'000'000);
    run_.nodes = nodes.value_or(1);
    if (run_.activity == Activity::idle) return;
    asked.ranks = needed(table_.count(row_, "ranks", 1, max_ranks), "ranks");
    asked.placement = needed(table_.parse(row_, "placement", parse_placement), "placement");
    const Layout layout(asked.ranks, asked.placement);
    run_.nodes = nodes.value_or(layout.nodes());
    if (run_.nodes < layout.nodes()) {
      fail(fmt::format("{} ranks placed {} need {} nodes, not {}", asked.ranks, to_text(asked.placement),
                       layout.nodes(), run_.nodes));
    }
    const int sockets = run_.nodes * layout.sockets_per_node();
    if (const int metered = run_.metered_sockets.value_or(sockets);
        metered < layout.busy_sockets() || metered > sockets) {
      fail(fmt::format("metered_sockets must be from {}, those with ranks, to {}", layout.busy_sockets(), sockets));
    }
    if (run_.activity == Activity::ping_pong && asked.ranks != 2) fail("a ping-pong has 2 ranks");
  }

  void read_throttle() {
    Throttle& throttle = run_.configuration.throttle;
    const auto setting = [&](const std::string& column, std::string_view unset, double min, double max) {
      return same_word(table_.text(row_, column), unset) ? std::nullopt : number(column, min, max);
    };
    if (const auto cap = setting("power_cap_w", "none", 1, 1e5)) throttle.power_cap = Watts(*cap);
    if (const auto clock = setting("frequency_ghz", "auto", 0.01, 100))
      throttle.frequency = Hertz(std::round(*clock * 1e9));
  }

  void read_problem() {
    Problem& problem = run_.configuration.problem;
    problem.precision = table_.parse(row_, "precision", parse_precision).value_or(Precision::double_precision);
    if (run_.activity == Activity::ping_pong) problem.n = needed(table_.count(row_, "n", 0, 1 << 30), "n");
    if (run_.activity == Activity::program) problem.n = table_.count(row_, "n", 0, 1 << 30).value_or(0);
    if (is_gpu_probe(run_.activity) || is_program_probe(run_.activity))
      problem.n = needed(table_.count(row_, "n", 1, 1 << 30), "n");
    if (run_.activity != Activity::kernel && run_.activity != Activity::stream) return;
    if (run_.activity == Activity::kernel) read_options(problem);
    const std::string& matrix = problem.sparse.matrix;
    problem.n = matrix.empty() ? needed(table_.count(row_, "n", 1, max_order), "n")
                               : located(run_.place, [&] { return order_of(MatrixMarketReader(matrix)); });
    if (run_.activity == Activity::stream) return;
    problem.grid = table_.parse(row_, "grid", parse_grid).value_or(usual_grid(problem, run_.configuration.ranks));
    if (kernel_named(problem.kernel).has_block) {
      problem.block = table_.count(row_, "block", 1, max_block).value_or(default_block);
    }
    if (kernel_named(problem.kernel).task == Task::sparse_solve && !problem.sparse.iterations)
      fail("iterations is empty, and this run needs it");
  }

  void read_options(Problem& problem) const {
    for (const OptionKey& key : option_keys) {
      const std::string text = table_.text(row_, key.column);
      if (text.empty() || !key.applies_to(problem)) continue;
      // A column's number has the unit that its name gives, and a share has none.
      std::string word = text;
      if (table_.decimal_mark() == ',') std::ranges::replace(word, ',', '.');
      if (key.dimension == Dimension::size && !same_word(text, "auto"))
        word = fmt::format("{} B", needed(number(key.column, 0, 1e18), key.column));
      if (key.dimension == Dimension::percentage && !text.ends_with('%'))
        word = fmt::format("{} %", 100 * needed(number(key.column, 0, 1), key.column));
      if (key.dimension == Dimension::power && !same_word(text, "none"))
        word = fmt::format("{} W", needed(number(key.column, 0, 1e5), key.column));
      if (key.dimension == Dimension::count)
        word = std::to_string(needed(table_.count(row_, key.column, 1, max_iterations), key.column));
      if (key.column == std::string_view("matrix")) word = folder_ / text;
      located(fmt::format("{}: {}", run_.place, key.column), [&] { key.parse(word, problem); });
    }
  }

  void read_times() {
    run_.time = Seconds(needed(number("time_s", 0, longest_time), "time_s"));
    run_.time_resolution = Seconds(number("time_resolution_s", 0, longest_time).value_or(0));
    run_.window = Seconds(number("window_s", 0, longest_time).value_or(run_.time.value));
    run_.window_resolution =
        Seconds(number("window_resolution_s", 0, longest_time).value_or(run_.time_resolution.value));
    if (const auto start = number("start_s", 1e8, 1e10)) run_.start = Seconds(*start);
    if (run_.window + run_.window_resolution + run_.time_resolution < run_.time * 0.99) {
      fail("window_s is shorter than time_s; the energies must cover the whole run");
    }
  }

  void read_energies() {
    const auto joules = [&](const std::string& column) -> std::optional<Joules> {
      const auto value = number(column, -1e18, 1e18);
      return value ? std::optional(Joules(*value)) : std::nullopt;
    };
    Energies& energies = run_.energies;
    energies = {joules("package_j"), joules("dram_j"), std::nullopt, joules("wall_j"), joules("gpu_j")};
    // energy_j holds the GPUs too.
    const auto all = joules("energy_j");
    const Joules of_gpus = energies.gpu.value_or(Joules());
    if (all && !energies.package) energies.both = *all - of_gpus;
    run_.sum_holds_gpus = !energies.gpu;
    if (run_.activity >= Activity::counted && of_gpus > Joules()) {
      // What another program's GPUs did is not known, so the sums that hold theirs say nothing about the rest.
      energies.gpu.reset();
      energies.wall.reset();
    }
  }

  const CsvFile& table_;
  const CsvFile::Row& row_;
  fs::path folder_;
  MeasuredRun run_;
};

/// What must be added to the file's `text` for it to hold `runs` too.
std::string addition(const fs::path& file, const std::string& text, std::span<const MeasuredRun> runs) {
  if (text.empty()) return runs_text(runs);
  const CsvFile table = open_table(file.string(), text);
  for (const char* column : {"kernel", "precision", "n", "block", "nodes", "window_s", "package_j", "dram_j"}) {
    table.require(column);
  }
  if (table.separator() != ',' || table.decimal_mark() != '.') {
    throw InputError(file.string(), "rows are added only to a file with commas and decimal points; choose another");
  }
  std::string lines = text.ends_with('\n') ? "" : "\n";
  for (const MeasuredRun& run : runs) {
    const Problem& problem = run.configuration.problem;
    if (run.activity == Activity::kernel && !has_usual_grid(problem)) table.require("grid");
    for (const OptionKey& key : option_keys) {
      if (key.is_set_in(problem)) table.require(key.column);
    }
    if (run.disturbed()) table.require("other_load");
    if (run.configuration.throttle.power_cap) table.require("power_cap_w");
    if (run.configuration.throttle.frequency) table.require("frequency_ghz");
    const Record all = record_of(run);
    Record fields;
    for (const std::string& column : table.columns()) {
      const auto found = std::ranges::find(all, column, &Field::column);
      fields.push_back(found == all.end() ? Field() : *found);
    }
    lines += csv_line(fields);
  }
  return lines;
}

}  // namespace

std::string to_text(Activity activity) { return probe_names.at(std::to_underlying(activity)); }

std::vector<MeasuredRun> parse_runs(const std::string& name, std::string_view text, const Remark& remark) {
  const CsvFile table = open_table(name, text);
  std::vector<std::string> others;
  for (const std::string& column : table.columns()) {
    if (!table.has(column) && !column.empty()) others.push_back(in_quotes(column));
  }
  if (remark && !others.empty()) {
    remark(fmt::format("{}: these columns are not read: {}; docs/runs.md lists those that are", printable(name),
                       fmt::join(others, ", ")));
  }
  std::vector<MeasuredRun> runs;
  runs.reserve(table.rows().size());
  for (const CsvFile::Row& row : table.rows())
    runs.push_back(RowReader(table, row, fs::path(name).parent_path()).read());
  return runs;
}

std::string runs_text(std::span<const MeasuredRun> runs) {
  std::vector<Record> records(runs.size());
  std::ranges::transform(runs, records.begin(), record_of);
  return to_csv(records);
}

void check_appendable(const fs::path& file) {
  prepare_file(file);
  if (fs::exists(file)) addition(file, read_text(file, runs_file_megabytes), {});
}

void append_runs(const fs::path& file, std::span<const MeasuredRun> runs) {
  const std::unique_ptr<std::FILE, int (*)(std::FILE*)> lock(std::fopen(file.c_str(), "ae"), std::fclose);
  if (!lock) throw InputError(file.string(), fmt::format("cannot be written: {}", std::strerror(errno)));
  flock(fileno(lock.get()), LOCK_EX);  // some cluster file systems have no locks, and one write is then all we have
  append_file(file, addition(file, read_text(file, runs_file_megabytes), runs));
}

}  // namespace joulecast
