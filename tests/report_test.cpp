// report.html, in Chromium.
#include <fmt/core.h>
#include <unistd.h>

#include <boost/test/unit_test.hpp>
#include <regex>

#include "tests/support/complaint.hpp"
#include "tests/support/paper_platform.hpp"
#include "tests/support/schedules.hpp"
#include "tests/support/users_programs.hpp"

namespace joulecast::testing {
namespace {

const std::string hostile = R"(</script><img src=x onerror="window.injected=1"><!--&amp;)";

/// What every test may ask about the page.
constexpr const char* helpers = R"js(
  const all = (selector) => [...document.querySelectorAll(selector)];
  const chartNamed = (title) => Chart.getChart(all('canvas').find((canvas) => canvas.ariaLabel === title));
  const pointsOf = (title, label) => chartNamed(title).data.datasets.find((each) => each.label === label).data;
  const copyOf = (canvas) => {  // Chromium complains when one canvas is read twice
    const context = new OffscreenCanvas(canvas.width, canvas.height).getContext('2d');
    context.drawImage(canvas, 0, 0);
    return context;
  };
  const isPainted = (canvas) => copyOf(canvas).getImageData(0, 0, canvas.width, canvas.height).data
    .filter((value, i, pixels) => i % 4 === 0 && Math.abs(value - pixels[i + 2]) > 80).length > 20;
  const page = () => ({answer: document.querySelector('h1').textContent.replaceAll('\u00a0', ' '), text: document.body.innerText,
    charts: all('canvas').filter(isPainted).map((canvas) => canvas.ariaLabel), fetched: performance.getEntriesByType('resource').length,
    foreign: all('img, a, link, [src]').length, injected: 'injected' in window,
    fits: document.documentElement.scrollWidth <= innerWidth});
)js";

struct Fixture : PaperPlatform {
  /// Opens the page with no network, and returns the value of a script's body. Any message on the console fails the
  /// test.
  [[nodiscard]] Json evaluate(const std::string& file, const std::string& body, int width = 1280) const {
    write("probe.html", fmt::format("{}<script>{{ {}\ndocument.title = 'RESULT' + "
                                    "encodeURIComponent(JSON.stringify((() => {{ {} }})())); }}</script>",
                                    read(file), helpers, body));
    const Output output = run(fmt::format(
        "HOME=$PWD timeout 120 chromium --headless {} --disable-gpu --disable-quic --no-first-run "
        "--disable-background-networking "
        "--disable-component-update --disable-sync --host-resolver-rules='MAP * ~NOTFOUND' --user-data-dir=profile "
        "--enable-logging=stderr --window-size={},900 --dump-dom \"file://$PWD/probe.html\" >dom.html\n"
        R"sh(printf %b "$(grep -o '<title>RESULT[^<]*' dom.html | sed 's/^<title>RESULT//; s/%/\\x/g')")sh",
        geteuid() == 0 ? "--no-sandbox" : "", width));
    BOOST_TEST(!contains(output.err, "CONSOLE"), output.err);
    return output.json();
  }

  static void check_sound(const Json& page, const std::vector<std::string>& charts) {
    BOOST_TEST(page["charts"] == Json(charts), page["charts"].dump());
    BOOST_TEST((page["fetched"] == 0 && page["foreign"] == 0 && page["injected"] == false && page["fits"] == true));
    BOOST_TEST(!std::regex_search(page["text"].get<std::string>(), std::regex("undefined|NaN|null")));
  }
};

}  // namespace

BOOST_FIXTURE_TEST_SUITE(report_test, Fixture)

BOOST_AUTO_TEST_CASE(a_programs_report_shows_its_time_by_call_and_its_name_as_text) {
  build_program(*this, "mpicc", "cases.c", "cases");
  const char* const name = "<img src=x onerror=window.injected=1>";
  must_run(fmt::format("mv cases '{0}'; joulecast run --platform paper.yaml --ranks 2 -- './{0}' late probe", name));
  const Json seen = evaluate(fmt::format("results/{}-on-paper/report.html", name), R"js(
    const {labels, datasets} = chartNamed('Time by MPI call').data;
    return {page: page(), call: labels[0], share: datasets[0].data[0]};)js",
                             400);
  check_sound(seen["page"], {"Where the time goes", "Time by MPI call", "Where the energy goes", "What it is spent on",
                             "Power over time"});
  check_contains(seen["page"]["answer"], fmt::format("{} on 1 node of paper", name));
  BOOST_TEST(seen["call"] == "MPI_Probe");
  BOOST_TEST(number(seen, "share") == 50, boost::test_tools::tolerance(0.01));
}

BOOST_AUTO_TEST_CASE(a_scaling_study_splits_its_energy_into_cpu_and_gpu) {
  const Json rows =
      simulate("platform: a30-cluster\nkernel: pcg\ndevice: gpu\nn: 40\nscaling: [strong, weak]\nranks: [1, 8]\n");
  const Json seen = evaluate("results/study/report.html", R"js(
    const menu = all('select').find((each) => each.ariaLabel === 'Series');
    menu.selectedIndex = 1;
    menu.onchange();
    return {page: page(), series: menu.value, dynamic: pointsOf('Static and dynamic energy', 'GPU, dynamic')};)js");
  check_sound(seen["page"],
              {"Energy against time, near the front", "Energy against time", "Energy by ranks", "Time by ranks",
               "Where the energy goes", "What it is spent on", "Power over time", "Time", "Static and dynamic energy",
               "Dynamic energy per unknown", "Dynamic energy per iteration", "Peak power", "Peak power of a GPU"});
  BOOST_TEST(seen["series"] == "pcg on GPUs, 7 points, weak, n = 40 a rank");
  BOOST_TEST(seen["dynamic"][1].get<double>() == number(rows[3], "gpu_dynamic_j"), boost::test_tools::tolerance(1e-5));
}

BOOST_AUTO_TEST_CASE(a_sweep_opens_with_its_answer_and_draws_its_rows) {
  const Json rows = simulate(
      "kernel: pdgesv\nn: [3000, 6000]\nranks: [16, 36]\npower_cap: [none, 70 W, 90 W]\nfrequency: [auto, 1.5 GHz]\n");
  const Json seen = evaluate("results/study/report.html", R"js(
    const first = page();
    const points = pointsOf('Energy against time', 'pdgesv').map(({x, y}) => [x, y]);
    const front = pointsOf('Energy against time', 'Pareto front').length;
    const split = chartNamed('What it is spent on').data.datasets.reduce((sum, each) => sum + each.data[0], 0);
    const select = document.querySelector('select');
    select.selectedIndex = 0;
    select.dispatchEvent(new Event('change'));
    const title = all('th').find((cell) => cell.textContent === 'time (s)');
    const times = () => [...title.closest('table').tBodies[0].rows].map((row) => Number(row.cells[title.cellIndex].textContent));
    title.firstChild.click();
    const rising = times();
    title.firstChild.click();
    return {first, second: page(), points, front, split, rising, falling: times()};)js");
  for (const char* view : {"first", "second"}) {
    Json page = seen[view];
    if (page["charts"][0] == "Energy against time, near the front") page["charts"].erase(0);
    check_sound(page, {"Energy against time", "Energy at the plug by cap", "Time by cap", "Energy at the plug by clock",
                       "Time by clock", "Energy by ranks", "Time by ranks", "Energy by n", "Time by n",
                       "Where the energy goes", "What it is spent on", "Power over time"});
    check_contains(read("results/study/recommendation.txt"), "  " + page["answer"].get<std::string>() + "\n");
  }
  check_contains(seen["first"]["answer"], "For n = 6000, run pdgesv");
  check_contains(seen["second"]["answer"], "For n = 3000, run pdgesv");
  for (const char* part : {"sbatch --nodes=1", "What this assumes", "Predicted, not measured"})
    check_contains(seen["first"]["text"], part);
  int on_front = 0;
  for (const Json& row : rows) {
    if (row["n"] != 6000) continue;
    on_front += row["pareto"].get<int>();
    BOOST_TEST(std::ranges::count(seen["points"], Json({row["time_s"], row["wall_j"]})) >= 1);
    if (row["recommended"] == 1)
      BOOST_TEST(number(seen, "split") == number(row, "energy_j"), boost::test_tools::tolerance(1e-9));
  }
  BOOST_TEST(seen["front"] == on_front);
  const std::vector<double> rising = seen["rising"];
  BOOST_TEST((rising.size() == rows.size() && std::ranges::is_sorted(rising)));
  BOOST_TEST(seen["falling"] == Json(std::vector(rising.rbegin(), rising.rend())));
}

BOOST_AUTO_TEST_CASE(a_mix_leads_the_page_and_fits_a_phone) {
  std::ignore = simulate(
      "kernel: [ime, pdgemm]\nn: 3000\nranks: 16\npower_cap: [40 W, 70 W, 90 W]\nmix: {ime: 50 %, pdgemm: 50 %}\n");
  const Json page = evaluate("results/study/report.html", "return page();", 500);
  check_contains(page["answer"], "For the whole mix, set");
  check_sound(page, {"The mix by cap", "Energy against time", "Energy at the plug by cap", "Time by cap",
                     "Where the energy goes", "What it is spent on", "Power over time"});
}

BOOST_AUTO_TEST_CASE(a_sweep_without_an_answer_says_so) {
  std::ignore = simulate("kernel: ime\nn: 100\nranks: 6\n");
  const Json refused = evaluate("results/study/report.html", "return page();");
  check_sound(refused, {});
  check_contains(refused["text"], "No configuration can run");
  check_contains(refused["text"], "ime needs a square");
  std::ignore = simulate("kernel: ime\nn: 100\nranks: 4\nlimits: {time: 1 ns}\n");
  check_contains(evaluate("results/study/report.html", "return page();")["answer"],
                 "No configuration meets the limits");
}

BOOST_AUTO_TEST_CASE(users_text_stays_text_in_the_page_and_in_cells) {
  write("=<b>.yaml",
        fmt::format("base: paper.yaml\ndescription: '{0}'\nnodes: {{value: 9, source: '{0}'}}\n", hostile));
  write("<img src=y>.yaml", "platform: ['=<b>.yaml', paper.yaml]\nkernel: ime\nn: 100\nranks: 4\nmix: {ime: 100 %}\n");
  BOOST_TEST(run("joulecast simulate '<img src=y>.yaml'").status == 0);
  const Json page = evaluate("results/<img src=y>/report.html", "return {...page(), bold: all('b').length};");
  check_sound(page, {"Energy against time", "Where the energy goes", "What it is spent on", "Power over time"});
  BOOST_TEST(page["bold"] == 0);
  for (const std::string& part : {hostile, std::string("<img src=y>"), std::string("=<b>")})
    check_contains(page["text"], part);
  check_contains(read("results/<img src=y>/mix.csv"), "\n'=<b>,");
}

BOOST_AUTO_TEST_CASE(calibrate_and_validate_show_predicted_against_measured) {
  std::string runs = "run,program,ranks,placement,power_cap_w,time_s,package_j\n";
  for (const auto& [cap, time] : {std::pair(50, 18), {60, 13}, {70, 11}, {100, 10}}) {
    runs += fmt::format("=1+1,</script><img src=z>,4,4+0,{},{},{}\n", cap, time, (std::min(cap, 80) + 30) * time);
  }
  write("runs.csv", runs);
  const Output output =
      run("joulecast calibrate --from runs.csv --base paper.yaml -o site.yaml >&2 && joulecast validate site.yaml "
          "runs.csv --format csv");
  BOOST_TEST_REQUIRE(output.status == 0, output.err);
  check_contains(output.out, "\n'=1+1,");
  for (const auto& [file, answer] :
       {std::pair("site.report.html", "and follows its own runs with a median error of"),
        {"results/site-on-runs/report.html", "site predicts 2 measured runs with a median error of"}}) {
    const Json page = evaluate(
        file, "return {...page(), points: pointsOf('Error in time', '<' + '/script><img src=z>').map(({x}) => x)};");
    check_contains(page["answer"], answer);
    check_contains(page["points"].dump(), "13,11");
    check_sound(page, {"Predicted against measured time", "Error in time", "Predicted against measured power",
                       "Error in power", "Predicted against measured energy", "Error in energy",
                       "The response of time to the cap", "The response of power to the cap"});
  }
}

BOOST_AUTO_TEST_CASE(validate_still_answers_where_it_cannot_write_a_report) {
  write("runs.csv", "kernel,n,ranks,placement,time_s\npdgemm,1000,1,1+0,0.2\n");
  write("results", "a file");
  const Output output = run("joulecast validate paper.yaml runs.csv");
  BOOST_TEST(output.status == 0);
  check_contains(output.err, "No report: ");
  BOOST_TEST(run("joulecast validate paper.yaml runs.csv -o results").status == 2);
}

BOOST_AUTO_TEST_CASE(a_years_schedule_can_be_browsed) {
  write("log.swf", random_swf(5, 36'000, 40, 0.6));
  write("log.json", Json{{"jobs", {{{"id", hostile}, {"subtime", 0}, {"res", 4}, {"profile", hostile}}}},
                         {"profiles", {{hostile, {{"type", "delay"}, {"delay", 600}}}}}}
                        .dump());
  const std::string site =
      "timezone: Europe/Rome\nstart: 2024-01-01\ngreen_windows: 10:00-14:00\ncarbon: {green: 100 g/kWh, brown: 400 "
      "g/kWh}\n";
  BOOST_TEST(number(simulate(site + "jobs: log.swf\npolicy: [easy, green-window]\nbounds: false\n")[0], "span_s") >
             365 * 86400);
  const Json seen = evaluate("results/study/report.html", R"js(
    const first = page();
    const select = all('select').at(-1);
    select.value = 86400;
    select.dispatchEvent(new Event('change'));
    const slider = document.querySelector('input');
    slider.value = 182 * 86400;
    slider.dispatchEvent(new Event('input'));
    const {x} = chartNamed('Jobs on the nodes').scales;
    const clean = pointsOf('Power against the signal', 'carbon').filter(({y}) => y < 101).map((point) => (point.x - x.min) / 3600);
    return {first, second: page(), tick: x.ticks[0].label, clean};)js",
                             420);
  for (const char* view : {"first", "second"}) {
    check_sound(seen[view], {"Carbon", "Carbon saved against easy", "Energy", "Waiting", "Power against the signal",
                             "Jobs on the nodes"});
  }
  check_contains(seen["first"]["answer"], "Against easy, green-window saves");
  // By July, the clocks are an hour ahead of those at the start.
  BOOST_TEST(seen["tick"] == "07-01 06:00");
  BOOST_TEST((seen["clean"].front() == 9 && seen["clean"].back() < 13));

  std::ignore = simulate(site + "jobs: log.json\nnodes: 4\npolicy: easy\n");
  const Json pointed = evaluate("results/study/report.html", R"js(
    const {canvas, width, height} = chartNamed('Jobs on the nodes');
    canvas.onpointermove({offsetX: width / 2, offsetY: height / 2});
    return page();)js");
  check_contains(pointed["text"],
                 "Job " + hostile.substr(0, 40) + ": nodes 0 to 3, about 10 min from 2024-01-01 00:00");
  BOOST_TEST((pointed["foreign"] == 0 && pointed["injected"] == false));
}

BOOST_AUTO_TEST_CASE(each_variant_of_a_kernel_is_a_series_of_its_own) {
  std::ignore = simulate(
      "kernel: [pdgemm, pdgemm-daemon]\nn: [600, 900]\nranks: 6\nbroadcast: binomial\ndvfs: [none, grouped]\n");
  const Json seen = evaluate("results/study/report.html", R"js(
    return {page: page(), lines: chartNamed('Time by n').data.datasets.map((each) => [each.label, each.data.length])};)js");
  BOOST_TEST(
      seen["lines"] ==
      Json::parse(R"([["pdgemm", 2], ["pdgemm-daemon binomial", 2], ["pdgemm-daemon binomial grouped 5 %", 2]])"));
  check_contains(seen["page"]["text"], "DVFS on marconi-a3 takes messages to be as fast");
  std::ignore = simulate("kernel: [ime, ime-columns]\nn: [200, 300]\nranks: 4\n");
  BOOST_TEST(evaluate("results/study/report.html", "return chartNamed('Time by n').data.datasets.length;") == 2);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace joulecast::testing
