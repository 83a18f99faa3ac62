#include "pinhole/pointer/read.h"
#include "pinhole/pointer/withdrawal.h"
#include "support/json.h"

namespace pinhole::pointer {
namespace {

Pointer with_data(const std::string& data, const std::string& name = "web") {
  return read_pointer(
      test::parse("{'metadata':{'name':'" + name + "','labels':{'pinhole.dev/active':'v1'}},'data':{" + data + "}}")
          .view(),
      "shop");
}

std::string lines_in(const Grants& grants) {
  std::string all;
  for (const auto& line : grants.lines) all += line.str() + ' ';
  return all;
}

TEST_CASE("the spelling of grants changes nothing") {
  const auto plain = with_data("'selector':'a=b,c','grants':'s/a\\ns/b\\nt/*'");
  CHECK(lines_in(*plain.grants) == "s/a s/b t/* ");
  CHECK(plain.secrets == std::vector<std::string>{"s", "t"});
  CHECK(plain.says_the_same(with_data(
      "'selector':'c, # why\\r\\n a == b\\r\\n','grants':'\\ufeff t/x\\r\\n\\n\\ts / b # why\\nt/*\\ns/a\\ns/a'")));
  CHECK(with_data("'grants':''").grants->selector.str() == "pinhole.dev/pointer=web");
  CHECK_FALSE(with_data("'selector':'*','grants':''", std::string(100, 'n')).defect);
}

TEST_CASE("a malformed grant pointer names its place and cause, prints no value, and still protects its Secrets") {
  const struct {
    const char *data, *field, *cause;
  } cases[] = {
      {"'grants':'s/a\\n\\ns'", "data.grants", "line 3: it has no '/'"},
      {"'grants':'s/a=hunter2'", "data.grants", "line 1: a Secret key has only"},
      {"'grants':'s/a: hunter2'", "data.grants", "line 1: a Secret key has only"},
      {"'grants':'s/db-*'", "data.grants", "'*' stands alone"},
      {"'grants':'s/'", "data.grants", "the key is missing"},
      {"'grants':'- s/a'", "data.grants", "no dashes"},
      {"'grants':'t/a s/b'", "data.grants", "YAML folds lines"},
      {"'grants':'s/a\\n*/*'", "data.grants", "line 2: a Secret's name"},
      {"'grants':'s/a','selector':' '", "data.selector", "it is empty"},
      {"'grants':'s/a','selector':'app: web'", "data.selector", "no colon"},
      {"'grants':'s/a','selector':'pod-template-hash=x'", "data.selector", "their template lacks it"},
      {"'grants':'s/a','serviceAccount':''", "data.serviceAccount", "it is empty"},
      {"'grants':'s/a','serviceAccountName':'a'", "data.serviceAccountName", "did you mean \"serviceAccount\""},
      {"'grants':'s/a','mode':'0400'", "data.mode", "belongs to a file pointer"},
      {"'grants':'t/a','secret':'s'", "data.secret", "belongs to a file pointer"},
      {"'selector':'*','secret':'s','items':'a'", "data.secret", "and selector to a grant pointer"},
  };
  for (const auto& each : cases) {
    CAPTURE(std::string(each.data));
    const auto pointer = with_data(each.data);
    REQUIRE(pointer.defect);
    CHECK(pointer.defect->field.str() == each.field);
    CHECK_MESSAGE(test::contains(pointer.defect->sentence(), each.cause), pointer.defect->sentence());
    CHECK_FALSE(test::contains(pointer.defect->sentence(), "hunter2"));
    CHECK(pointer.names("s"));
    CHECK(pointer.keys().empty());
  }
  CHECK(with_data("'selector':'*'").defect.value().field.str() == "data.grants");
}

TEST_CASE("a withdrawal holds what a write takes away, and reads back") {
  const auto stored = with_data("'selector':'app=web','grants':'s/a\\ns/b\\nt/*'");
  const auto taken_by = [&](const std::string& data) {
    const auto next = with_data(data);
    const auto withdrawal = withdrawal_by(stored, data.empty() ? nullptr : &next, Time(std::chrono::seconds(1)));
    if (!withdrawal) return std::string("nothing");
    CHECK(read_withdrawals("no JSON\n" + write_withdrawals({&*withdrawal, 1})) == std::vector{*withdrawal});
    return lines_in(withdrawal->grants) + (withdrawal->rotation ? "rotation" : "");
  };
  CHECK(taken_by("'selector':'app=web','grants':'s/*\\nt/*'") == "nothing");
  CHECK(taken_by("'selector':'app=web','grants':'s/a\\nt/*\\nu/a'") == "s/b ");
  CHECK(taken_by("'selector':'app=web','grants':'s/a\\ns/c\\nt/*'") == "s/b rotation");
  CHECK(taken_by("'selector':'app=db','grants':'s/a\\ns/b\\nt/*'") == "s/a s/b t/* ");
  CHECK(taken_by("") == "s/a s/b t/* ");
}

TEST_CASE("withdrawals that do not say whether the pointer stayed open whole, as ones that may be of a deletion") {
  const auto read = read_withdrawals(
      R"({"pointer":"web","at":"1970-01-01T00:00:01.000000Z","selector":"app=web","grants":["s/a","t/*"],)"
      R"("serviceAccount":"app","rotation":true})"
      "\n"
      R"({"pointer":"package","at":"1970-01-01T00:00:01.000000Z","lock":"former"})"
      "\n");
  const Time at(std::chrono::seconds(1));
  const Grants grants{parse_selector("app=web").value(), "app", {{"s", "a"}, {"t", "*"}}};
  CHECK(read == std::vector<Withdrawal>{{"web", at, grants, true}, {.pointer = "package", .at = at, .lock = "former"}});
  CHECK(read_withdrawals(write_withdrawals(read)) == read);
}

TEST_CASE("a generated name has kustomize's alphabet and length") {
  CHECK(generated_from("db-creds-7c2f9hbk5m") == "db-creds");
  for (const auto* name : {"db-7c2f9hbk5", "db-7c2f9hbk5mm", "db-production", "7c2f9hbk5m", "-7c2f9hbk5m"})
    CHECK(generated_from(name).empty());
}

}  // namespace
}  // namespace pinhole::pointer
