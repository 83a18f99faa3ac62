#include <doctest/doctest.h>

#include <cmath>
#include <ostream>

#include "pinhole/base/encoding.h"
#include "pinhole/base/names.h"
#include "pinhole/base/numbers.h"
#include "pinhole/base/time.h"

using namespace pinhole;
using namespace std::chrono_literals;

TEST_CASE("users' text stays on one visible line") {
  CHECK(text::printable("café 日本") == "café 日本");
  CHECK(text::printable("a\nb\x1b[0m\r") == "a\\nb\\x1b[0m\\x0d");
  CHECK(text::printable("\xff\xc2\x85\xe2\x80\xa8") == "\\xff\\xc2\\x85\\xe2\\x80\\xa8");
  CHECK(text::shortened("ééééé", 8) == "éé...");
  CHECK(text::quoted(std::string(300, 'x')).size() == 255);
  const std::string_view names[] = {"a", "b", "c"};
  CHECK(text::listed(names, 2) == "a, b and 1 more");
}

TEST_CASE("invalid UTF-8 is found wherever it lies in a block") {
  for (const std::string bad : {"\x80", "\xc0\xaf", "\xe0\x80\x80", "\xed\xa0\x80", "\xf4\x90\x80\x80", "\xe2\x82"}) {
    for (std::size_t at = 0; at < 140; ++at)
      CHECK(text::valid_utf8_prefix(std::string(at, 'a') + bad + std::string(70, 'a')) == at);
  }
  for (std::size_t at = 0; at < 140; ++at) CHECK(text::valid_utf8_prefix(std::string(at, 'a') + "😀é") == at + 6);
}

TEST_CASE("the shortest decimal is that of std::to_chars") {
  const auto check = [](auto value, text::Notation notation) {
    char digits[400];
    const auto format = notation == text::Notation::fixed ? std::chars_format::fixed : std::chars_format::scientific;
    CHECK(text::shortest_decimal(value, notation) ==
          std::string(digits, std::to_chars(digits, std::end(digits), value, format).ptr));
  };
  for (const double value : {0.0, -0.0, 0.00025, 0.1 + 0.2, -2.5, 1798761600.0, 1e22, 1e308, 5e-324, HUGE_VAL}) {
    check(value, text::Notation::fixed);
    check(value, text::Notation::scientific);
  }
  for (int exponent = -149; exponent < 128; ++exponent) check(std::ldexp(1.0F, exponent), text::Notation::scientific);
}

TEST_CASE("the nearest word") {
  const std::string_view known[] = {"secret", "mountPath", "mode", "items"};
  CHECK(text::nearest("mountpath", known) == "mountPath");
  CHECK(text::nearest("item", known) == "items");
  CHECK(text::nearest("mdoe", known) == "mode");
  CHECK(text::nearest("secretName", known) == "secret");
  for (const auto far : {"", "a", "keys", "replicas", "owner"}) CHECK(text::nearest(far, known).empty());
  CHECK(text::hint_for("item", known) == "did you mean \"items\"?");
  CHECK(text::hint_for("owner", known) == "use one of secret, mountPath, mode, items");
}

TEST_CASE("encodings") {
  CHECK(text::hex(text::sha256("abc")) == "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad");
  CHECK(text::base64("\xfb\xff") == "+/8=");
  CHECK(text::base64url("\xfb\xff") == "-_8");
  CHECK(text::from_base64("YW\nJjZA==\n").value() == "abcd");
  for (const auto* bad : {"a", "a=bc", "====", "!!!!"}) CHECK_FALSE(text::from_base64(bad));
}

TEST_CASE("names") {
  CHECK(text::is_dns_subdomain("a-1.b"));
  for (const auto* bad : {"", "A", "-a", "a.", "a..b", "a/b", "a\n"}) CHECK_FALSE(text::is_dns_subdomain(bad));
  CHECK_FALSE(text::is_dns_label("a.b"));
  CHECK_FALSE(text::is_dns_label(std::string(64, 'a')));
}

TEST_CASE("times") {
  CHECK(text::format_micro_time(text::parse_time("2027-01-02T10:00:00.05+01:30").value()) ==
        "2027-01-02T08:30:00.050000Z");
  CHECK(text::format_time(text::parse_time("1969-12-31T23:59:59.999999999Z").value()) == "1969-12-31T23:59:59Z");
  for (const auto* bad : {"", "2027-01-02", "2027-02-30T00:00:00Z", "2027-01-02T10:00:00", "2027-01-02T10:00:00.Z",
                          "2027-01-02T10:00:00Zx"}) {
    CHECK_FALSE(text::parse_time(bad));
  }
  CHECK(text::parse_duration("1h30m1.5s").value() == 90min + 1500ms);
  CHECK(text::parse_duration("250ms").value() == 250ms);
  for (const auto* bad : {"", "10", "m", "-1s", "1d", "1..2s", "99999999999h"}) CHECK_FALSE(text::parse_duration(bad));
  CHECK(text::format_duration(3605s) == "1h5s");
}
