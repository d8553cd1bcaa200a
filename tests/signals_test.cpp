// Signals as users download and type them.
#include <fmt/core.h>

#include <boost/test/unit_test.hpp>
#include <cmath>

#include "sim/schedule/forecast.hpp"
#include "sim/schedule/signals/signal_keys.hpp"
#include "tests/support/complaint.hpp"

namespace joulecast::testing {
namespace {

using Values = std::vector<double>;

Instant utc(const std::string& text) { return parse_instant(text, {}); }

struct Fixture : Sandbox {
  SignalKind kind = SignalKind::carbon;
  std::string zone = "UTC";

  [[nodiscard]] SignalPointer typed(const std::string& yaml) const {
    write("s.yaml", "windows: [10:00-14:00, 22:30-01:00]\nsignal: " + yaml + "\n");
    const std::vector<YamlValue> entries = YamlValue::load(path("s.yaml")).entries();
    return read_signal(entries[1], kind, {path(""), parse_time_zone(zone), read_windows(entries[0])});
  }

  [[nodiscard]] SignalPointer saved(const std::string& content, const std::string& options = "") const {
    write("f.csv", content);
    return typed("{file: f.csv" + options + "}");
  }

  /// In g/kWh, money a MWh, or watts.
  void check(const SignalPointer& signal, const std::string& from, const Values& expected, Seconds step = hour) const {
    const Seconds length = step * static_cast<double>(expected.size());
    signal->require(utc(from), utc(from) + length);
    const Steps steps = signal->over(utc(from), {}, length);
    Values found;
    for (Seconds time; time < length; time += step) {
      found.push_back(std::round(100 * steps.mean(time, time + step) * (kind == SignalKind::solar ? 1 : 3.6e9)) / 100);
    }
    BOOST_TEST(found == expected, boost::test_tools::per_element());
  }

  void refuses(const std::string& content, const std::string& part, const std::string& options = "") const {
    check_contains(complaint_of([&] { std::ignore = saved(content, options); }), part);
  }
};

const std::string three_hours =
    "time,carbon (g/kWh)\n2024-01-20 00:00,100.5\n2024-01-20 01:00,200\n2024-01-20 02:00,300\n";

}  // namespace

BOOST_FIXTURE_TEST_SUITE(signals_test, Fixture)

BOOST_AUTO_TEST_CASE(stamps_are_read_in_every_usual_spelling) {
  for (const char* text : {"2024-03-21T14:05:00Z", "2024-03-21 15:05+01:00", "21.03.2024 15:05 (CET)",
                           "3/21/24 2:05 PM", "21/03/2024 14:05:00.000", "20240321:1405", "21-Mar-2024 14:05",
                           "Mar 21, 2024 2:05 pm", "2024/3/21 9:05-0500"}) {
    BOOST_TEST(utc(text).since_1970.value == 1711029900.0, text);
  }
  check_contains(complaint_of([] { utc("01/02/2024 10:00"); }), "is ambiguous");
  check_contains(complaint_of([] { utc("2023-02-29"); }), "not a date");
  const TimeZone rome = parse_time_zone("Europe/Rome");
  check_contains(complaint_of([&] { parse_instant("2024-03-31 02:30", rome); }), "skip");
  check_contains(complaint_of([&] { parse_instant("2024-10-27 02:30", rome); }),
                 "write 2024-10-27 02:30+02:00 or 2024-10-27 02:30+01:00");
  for (const char* name : {"Europe/Roma", "localtime", "/etc/localtime"})
    check_contains(complaint_of([&] { parse_time_zone(name); }), "not a time zone");
}

BOOST_AUTO_TEST_CASE(a_plain_file_is_the_same_however_it_was_saved) {
  for (const char* content :
       {three_hours.c_str(),
        "\xEF\xBB\xBFMy export;;\r\n\r\nZeit;gCO2/kWh;\r\n20.01.2024 00:00;100,5;\r\n\r\n20.01.2024 "
        "01:00;200;\r\n20.01.2024 02:00;300;\r\n",
        "2024-01-20T00:00Z,100.5\n2024-01-20T01:00Z,200\n2024-01-20T02:00Z,300",
        "date\ttime\tcarbon_kg_per_kwh\n1/20/2024\t2:00 AM\t0.3\n1/20/2024\t1:00 AM\t0.2\n1/20/2024\t12:00 "
        "AM\t0.1005\n",
        "end,begin,carbon\n,,g/kWh\n2024-01-20 01:00,2024-01-20 00:00,100.5\n2024-01-20 02:00,2024-01-20 "
        "01:00,200\n2024-01-20 03:00,2024-01-20 02:00,300\n",
        ",timestamp,value [g/kWh]\n0,1705708800,100.5\n1,1705712400,200\n2,1705716000,300\nTotal,,600.5\n"}) {
    BOOST_TEST_CONTEXT(content) { check(saved(content), "2024-01-20", {100.5, 200, 300}); }
  }
}

BOOST_AUTO_TEST_CASE(electricity_maps_gives_its_life_cycle_column_in_utc) {
  zone = "Asia/Tokyo";
  for (const char* name : {"LCA", "Life cycle"}) {
    const std::string content = fmt::format(
        "Datetime (UTC),Country,Carbon Intensity gCO₂eq/kWh (direct),Carbon Intensity gCO₂eq/kWh ({}),Renewable "
        "Percentage,Data Estimated\n"
        "2024-01-01 00:00:00,X,10,11,50,false\n2024-01-01 01:00:00,X,20,22,50,false\n",
        name);
    check(saved(content), "2024-01-01", {11, 22});
    check(saved(content, ", column: direct"), "2024-01-01", {10, 20});
    refuses(content, "f.csv:1: the column \"carbon\" is ambiguous", ", column: carbon");
  }
}

BOOST_AUTO_TEST_CASE(entsoe_follows_the_clock_changes_in_all_its_layouts) {
  kind = SignalKind::price;
  const auto old_layout = [](const char* date, std::initializer_list<std::pair<int, const char*>> rows) {
    std::string text = "\"MTU (CET)\",\"Day-ahead Price [EUR/MWh]\",\"BZN|BE\"\n";
    for (const auto& [time, price] : rows)
      text += fmt::format("\"{0} 0{1}:00 - {0} 0{2}:00\",\"{3}\"\n", date, time, time + 1, price);
    return text;
  };
  check(saved(old_layout("31.03.2024", {{1, "5"}, {2, ""}, {3, "-7.5"}, {4, "9"}})), "2024-03-31", {5, -7.5, 9});
  check(saved(old_layout("27.10.2024", {{1, "1"}, {2, "2"}, {2, "3"}, {3, "4"}})), "2024-10-26 23:00", {1, 2, 3, 4});
  std::string quarters =
      "MTU (CET/CEST),Area,Sequence,Day-ahead Price (EUR/MWh),Intraday Period (CET/CEST),Intraday Price (EUR/MWh)\n";
  for (int price = 1; const char* time : {"01:45:00", "02:00:00 ", "02:15:00", "02:30:00", "02:45:00 (CEST)",
                                          "02:00:00 (CET)", "02:15:00"}) {
    quarters += fmt::format("26/10/2025 {0} - x,BZN|DE,Sequence 1,{1},,\n26/10/2025 {0} - x,BZN|DE,Sequence 2,99,,\n",
                            time, price++);
  }
  check(saved(quarters), "2025-10-25 23:45", {1, 2, 3, 4, 5, 6, 7}, 15 * minute);
}

BOOST_AUTO_TEST_CASE(smard_is_in_german_time_and_needs_its_column_named) {
  kind = SignalKind::price;
  const std::string content =
      "\xEF\xBB\xBF"
      "Datum von;Datum bis;Belgien [€/MWh] Originalauflösungen;Italien (Nord) [€/MWh] Originalauflösungen\n"
      "31.03.2024 01:00;30.03.2024 02:00;-;-0,50\n31.03.2024 03:00;31.03.2024 04:00;1,00;1.204,25\n";
  const SignalPointer signal = saved(content, ", column: Italien");
  check(signal, "2024-03-31", {-0.5, 1204.25});
  BOOST_TEST(signal->label().currency == "EUR");
  refuses(content, "f.csv:1: which column is meant?");
  refuses(content, R"(no column is called "Polen"; there are: "Belgien)", ", column: Polen");
}

BOOST_AUTO_TEST_CASE(solar_files_give_the_output_of_their_hours) {
  kind = SignalKind::solar;
  zone = "America/Denver";
  const std::string pvgis =
      "Latitude (decimal degrees):\t44.5\n\n\nNominal power of the PV system (c-Si) (kWp):\t2.0\ntime,P,G(i),Int\n"
      "20200101:1210,500.0,640,0.0\n20200101:1310,250.0,320,0.0\n\nP: PV system power (W)\n\nPVGIS (c) European Union, "
      "2001-2021";
  check(saved(pvgis), "2020-01-01 12:00", {500, 250});
  check(saved(pvgis, ", peak_power: 20 kW"), "2020-01-01 12:00", {5000, 2500});
  const std::string irradiance = "time,Gb(i),Gd(i),Gr(i)\n20200101:1210,400,90,10\n20200101:1310,0,0,0\n";
  refuses(irradiance, "no column P");
  check(saved(irradiance, ", peak_power: 1 kW"), "2020-01-01 12:00", {430, 0});

  std::string pvwatts = "DC System Size (kW):,4,,,\n,,,,\nMonth,Day,Hour,DC Array Output (W),AC System Output (W)\n";
  for (cctz::civil_hour time(2001); time.year() == 2001; ++time) {
    pvwatts += fmt::format("{},{},{},1,{}\n", time.month(), time.day(), time.hour(),
                           10000 * time.month() + 100 * time.day() + time.hour());
  }
  // Its hours are those of standard time, seven behind UTC, and it stands for any year.
  const SignalPointer typical = saved(pvwatts + "Totals, , ,1,2\n");
  check(typical, "2024-07-01 19:00", {70112, 70113});
  check(typical, "2024-02-29 19:00", {22812});
  check(typical, "2025-01-01 06:00", {123123, 10100});
}

BOOST_AUTO_TEST_CASE(no_value_is_invented) {
  const auto complaint = [](const SignalPointer& signal, const char* to) {
    return complaint_of([&] { signal->require(utc("2024-01-20"), utc(to)); });
  };
  check_contains(complaint(saved(three_hours), "2024-01-20 03:01"),
                 "f.csv covers 2024-01-20 00:00 UTC to 2024-01-20 03:00 UTC, but the run needs");
  refuses(three_hours, "would shift the hours of the day", ", repeat: true");
  const std::string holed =
      three_hours + "2024-01-20 03:00,300\n2024-01-20 06:00,600\n2024-01-20 07:00,n/e\n2024-01-20 08:00,800\n";
  check_contains(complaint(saved(holed), "2024-01-20 07:00"),
                 "f.csv:5: there is no value from 2024-01-20 04:00 UTC to 2024-01-20 06:00 UTC");
  check(saved(holed, ", gaps: previous"), "2024-01-20 03:00", {300, 300, 300, 600, 600, 800});
  // Uneven steps are changes, and a mean weighs them by their length.
  check(saved("t,g/kWh\n2024-01-20 00:00,100\n2024-01-20 00:15,200\n2024-01-20 01:00,50\n2024-01-20 04:00,70\n"),
        "2024-01-20", {175, 50, 50, 50});
}

BOOST_AUTO_TEST_CASE(a_repeated_day_keeps_to_the_local_clock) {
  zone = "Europe/Rome";
  const SignalPointer dated = saved("t,g/kWh\n2024-01-20 00:00,10\n2024-01-20 12:00,20\n", ", repeat: true");
  for (const SignalPointer& signal : {dated, saved("hour,g/kWh\n0:00,10\n12:00,20\n")}) {
    check(signal, "2023-12-01 10:00", {10, 20});
    check(signal, "2024-07-01 09:00", {10, 20});
    check(signal, "2024-07-01 21:00", {20, 10});
  }
}

BOOST_AUTO_TEST_CASE(a_title_gives_the_zone_and_the_unit_or_is_refused) {
  const auto titled = [](const std::string& titles) { return titles + "\n2024-01-20 02:00,10\n2024-01-20 03:00,20\n"; };
  for (const char* title : {"Time (UTC +2)", "time [Europe/Athens]", "MTU (EET/EEST)"})
    check(saved(titled(title + std::string(",g/kWh"))), "2024-01-20", {10, 20});
  refuses(titled("time (EST),g/kWh"), "f.csv:1: EST may or may not follow summer time");
  kind = SignalKind::price;
  for (const char* unit : {"c€/kWh", "ct/kWh", "cts/kWh", "Euro cents per kWh", "GBp/kWh", "p/kWh"}) {
    BOOST_TEST_CONTEXT(unit) {
      check(saved(titled(fmt::format("t,price ({})", unit))), "2024-01-20 02:00", {100, 200});
    }
  }
  for (const char* unit : {"price_eur_per_mwh", "GBP/MWh", "$/MWh", "CHF/MWh"})
    check(saved(titled(fmt::format("t,{}", unit))), "2024-01-20 02:00", {10, 20});
  kind = SignalKind::solar;
  for (const char* unit : {"W m-2", "W/m2", "W per kWp"})
    refuses(titled(fmt::format("t,sun ({})", unit)), "names no unit");
}

BOOST_AUTO_TEST_CASE(a_doubtful_file_gets_its_line_and_cause) {
  refuses(three_hours + "2024-01-20 03:00,12x4\n", "f.csv:5: ");
  refuses(three_hours + "2024-01-20 03:00,1,5\n", "f.csv:5: the row has 3 cells");
  refuses(three_hours + "2024-01-20 02:00,7\n", "f.csv:5: line 4 has the same time");
  refuses(three_hours + "2024-01-32 02:00,7\n", "f.csv:5: \"2024-01-32 02:00\" is not a time");
  refuses(three_hours + "2024-01-20 03:00,-7\n", "is not from 0 to 5000 g/kWh");
  refuses("t,g/kWh\n2024-01-20 00:00,#DIV/0!\n2024-01-20 01:00,5\n", "f.csv:2: \"#DIV/0!\" is not a number");
  refuses("hello\nworld\n", "f.csv:1: found no two rows");
  const std::string slashes = "t,g/kWh\n01/02/2024 00:00,10\n01/02/2024 01:00,20\n";
  refuses(slashes, "f.csv:2: \"01/02/2024 00:00\" is ambiguous");
  check(saved(slashes, ", dates: month-first"), "2024-01-02", {10, 20});
  zone = "Europe/Rome";
  refuses("t,g/kWh\n2024-03-31 01:00,10\n2024-03-31 02:00,20\n", "f.csv:3: the clocks of Europe/Rome skip");
  kind = SignalKind::price;
  refuses(three_hours, "names no unit of this signal");
  check(saved("t,price\n2024-01-20 01:00,-3\n2024-01-20 02:00,20\n", ", unit: ct/kWh"), "2024-01-20", {-30, 200});
}

BOOST_AUTO_TEST_CASE(profiles_and_tariffs_go_by_the_local_clock) {
  zone = "Europe/Rome";
  check(typed("0.3 kg/kWh"), "2024-01-01", {300});
  const SignalPointer profile = typed(R"({daily: {"01:00": 1, "02:30": 3, "04:00": 9}, unit: g/kWh})");
  check(profile, "2024-03-30 23:00", {9, 1, 3, 9});
  check(profile, "2024-10-26 22:00", {9, 1, 2, 2, 3, 9});
  check(typed("{daily: [10, 20, 30], unit: g/kWh}"), "2024-07-01 05:00", {10, 20});
  kind = SignalKind::price;
  const SignalPointer tariffs = typed("{green: 0.05 EUR/kWh, brown: 150 €/MWh}");
  check(tariffs, "2024-03-30 08:00", {150, 50, 50, 50, 50, 150});
  check(tariffs, "2024-03-31 07:00", {150, 50, 50, 50, 50, 150});
  check(tariffs, "2024-03-31 20:00", {100, 50, 50, 150});
  check_contains(complaint_of([&] { std::ignore = typed("{green: 1 EUR/kWh, brown: 2 USD/kWh}"); }),
                 "use one currency");
  check_contains(complaint_of([&] { std::ignore = typed("0.25"); }), "s.yaml:2: signal: \"0.25\" has no unit");
}

BOOST_AUTO_TEST_CASE(a_forecast_shows_only_what_could_be_known) {
  std::string content = "time,g/kWh\n";
  for (int time = 0; time < 120; ++time)
    content += fmt::format("2024-01-{} {}:00,{}\n", 20 + time / 24, time % 24, time);
  const auto seen = [&](Forecast::Sight sight, double now, std::size_t slot) {
    return std::round(Forecast{saved(content), sight}.slots(utc("2024-01-20"), now * hour).at(slot).value * 3.6e9);
  };
  BOOST_TEST(seen(Forecast::Sight::perfect, 30, 40) == 70);
  BOOST_TEST(seen(Forecast::Sight::persistence, 30, 5) == 11);
  BOOST_TEST(seen(Forecast::Sight::persistence, 30, 40) == 22);
  BOOST_TEST(std::isnan(seen(Forecast::Sight::persistence, 3, 0)));
  BOOST_TEST(std::isnan(seen(Forecast::Sight::persistence, 110, 10)));
  BOOST_TEST(seen(Forecast::Sight::day_ahead, 36, 20) == 32);
  BOOST_TEST(seen(Forecast::Sight::day_ahead, 37, 20) == 57);
  BOOST_TEST(seen(Forecast::Sight::best_known, 125, 0) == 101);
}

BOOST_AUTO_TEST_SUITE_END()

}  // namespace joulecast::testing
