#include "pinhole/manifest/document.h"

#include <doctest/doctest.h>

#include "pinhole/json/text.h"
#include "pinhole/manifest/file.h"

namespace pinhole::manifest {
namespace {

// Each document as JSON, or as "LINE:COLUMN: message".
std::string reading_of(std::string bytes) {
  const Source source("test", std::move(bytes));
  std::vector<std::string> parts;
  for (const auto& document : read_documents(source)) {
    if (document) {
      parts.push_back(json::Text(document->content.view()).str());
    } else {
      const auto [line, column] = source.position(document.error().offset);
      parts.push_back(text::cat(line, ':', column, ": ", document.error().message));
    }
  }
  return text::join(parts, " ");
}

std::string repeated(std::string_view part, std::size_t times) { return text::join(std::vector(times, part), ""); }

TEST_CASE("documents are read as kubectl reads them") {
  using namespace std::string_literals;
  const std::pair<std::string, std::string> cases[] = {
      {"[0440, 0o440, 0x120, 288.0, 440, '0440', 089, 1_000, 1:30]", R"([288,288,288,288,440,"0440",89,1000,"1:30"])"},
      {"[yes, yEs, Off, ~, '', 2024-01-01, !!str 1, !!int '1']", R"([true,"yEs",false,null,"","2024-01-01","1",1])"},
      {"on: 1\n010: 2\n1.10: 3", R"({"true":1,"8":2,"1.1":3})"},
      {"{1e6: 1, 999999.5: 2, 1e-4: 3, 1.5e-5: 4, 0.0: 5}", R"({"1e+06":1,"999999.5":2,"0.0001":3,"1.5e-05":4,"0":5})"},
      {"a: &a {x: 1, z: 1}\nb: {<<: [*a, {x: 2, w: 2}], z: 3}", R"({"a":{"x":1,"z":1},"b":{"x":1,"z":3,"w":2}})"},
      {"'<<': {a: 1}", R"({"<<":{"a":1}})"},
      {"a: 1\r\n--- # c\r\nb: |\r\n  x", R"({"a":1} {"b":"x\n"})"},
      {"a: 1\n...\n# c\n---\n", R"({"a":1})"},
      {R"({"a": 1.0}{"b": "\ud83d\ude00"} {})", "{\"a\":1} {\"b\":\"\xF0\x9F\x98\x80\"} {}"},
      {"{\"a\": 1}\n---\nb: 2", R"({"a":1} null {"b":2})"},
      {"{a: 1,}", R"({"a":1})"},
      {"\xEF\xBB\xBF{\"a\": 1}", R"({"a":1})"},
      {"\xFF\xFEk\0:\0 \0\xE9\0"s, "{\"k\":\"\xC3\xA9\"}"},
      {"\xFE\xFF\0k\0:\0 \0\xE9"s, "{\"k\":\"\xC3\xA9\"}"},
  };
  for (const auto& [input, expected] : cases) CHECK(reading_of(input) == expected);
}

TEST_CASE("a refusal names the place and the cause") {
  using namespace std::string_literals;
  const std::pair<std::string, std::string> cases[] = {
      {"a: 1\nb: 2\na: 3", "3:1: duplicate key: kubectl would drop the one on line 1"},
      {"\xC3\xA9: \xE2\x82\xAC\r\nb: {\xC3\xA9: 1, \xC3\xA9: 2}", "2:11: duplicate key"},
      {"{\"a\": [1, true],\n \"a\": 2}", "2:2: duplicate key"},
      {"a: 1\nb: \x7F", "2:4: invalid YAML: control characters"},
      {"on: 1\n'true': 2", "2:1: duplicate key"},
      {"a: 1\n<<: {b: 1}\nb: 2\nb: 3", "4:1: duplicate key"},
      {"a: 1\n<<: {a: 2}", "2:1: kubectl would let this << override the key on line 1"},
      {"a: &a [{}]\n<<: *a", "2:5: << needs an object"},
      {"a: 1\n...\nb: 2", "3:1: kubectl would drop this"},
      {"a: 1\r---\rb: 2\r", "2:1: kubectl would drop this"},
      {"--- {a: 1}", "1:1: only a comment may follow"},
      {"%YAML 1.1\n---\na: 1", "1:1: kubectl reads no % directive"},
      {"a: .inf", "1:4: JSON has no infinity"},
      {"~: 1", "1:1: a key must be text"},
      {"a: *b", "1:4: this alias has no anchor"},
      {"a: &a [*a]", "1:8: this alias is inside its own anchor"},
      {"a:\n\tb: 1", "2:1: invalid YAML: a tab"},
      {"a: 'x\nb: 1\n", "1:4: invalid YAML"},
      {"a: 1\nb: {{ .Values.b }}", "2:4: this is an unrendered template"},
      {"{{- if .Values.on }}\na: 1", "1:1: this is an unrendered template"},
      {"a: 1\nb: caf\xE9", "2:7: this is neither UTF-8"},
      {"a\0:\0"s, "1:2: this is a NUL byte"},
      {repeated("[", 100000), "1:257: nesting is deeper than the limit of 256"},
      {repeated("{\"a\":", 100000), "1:1281: nesting is deeper than the limit of 256"},
      {"a: &a " + repeated("[", 200) + repeated("]", 200) + "\nb: " + repeated("[", 99) + "*a" + repeated("]", 99),
       "2:103: nesting is deeper"},
      {"a: &a " + repeated("x", 1 << 20) + "\nb: [" + repeated("*a,", 20) + "]", "2:50: aliases add more than"},
  };
  for (const auto& [input, expected] : cases) CHECK(reading_of(input).substr(0, expected.size()) == expected);
}

TEST_CASE("a refused document does not hide the next") { CHECK(reading_of("a: [\n---\nb: 1").ends_with(R"({"b":1})")); }

TEST_CASE("strings are read whole, whatever their number and length") {
  for (const std::size_t length : {1, 255, 256, 257, 100'000}) {
    const std::string word(length, 'x');
    // libyaml holds all of a line's strings until it knows that they are no key.
    const auto yaml = text::cat('[', repeated("a, ", 100), word, ", '", word, "']\n");
    const auto expected = text::cat('[', repeated(R"("a",)", 100), '"', word, R"(",")", word, R"("])");
    CHECK(reading_of(yaml) == expected);
  }
}

TEST_CASE("each kind of JSON value has its place") {
  const Source source("test", R"({"k" : [ null , true, false, -1, 2.5, "a\n" , { }, [ ] ]})");
  const auto documents = read_documents(source);
  std::string first_characters;
  for (const auto& place : documents.at(0).value().places) first_characters += source.text()[place.value];
  CHECK(first_characters == "ntf-2\"{[[");
  CHECK(documents[0]->places.back().start == 1);
}

TEST_CASE("a position is right far into a long line") {
  const Source source("test", "a\n" + repeated("\xC3\xA9", 3000) + "\r\nb\rc");
  CHECK(source.position(2 + 5000) == Position{2, 2501});
  CHECK(source.position(2 + 6000 + 4) == Position{4, 1});
}

TEST_CASE("a file of one document") {
  CHECK(read_document("tests/vectors/backup.json").value().view().is_object());
  CHECK_FALSE(read_document("/dev/null").value().view());
  CHECK(read_document("absent.yaml").error().message == "absent.yaml: No such file or directory");
}

}  // namespace
}  // namespace pinhole::manifest

TEST_CASE("a run's budget is shared by its files") {
  using namespace pinhole::manifest;
  InputBudget budget;
  budget.take_values(max_input_values - 10);
  const Source small("small", "[1, 2, 3, 4, 5]");
  CHECK(read_documents(small, budget).at(0).has_value());
  const auto second = read_documents(small, budget);
  REQUIRE_FALSE(second.at(0).has_value());
  CHECK(second[0].error().message.find("20000000 keys and values") != std::string::npos);
}
