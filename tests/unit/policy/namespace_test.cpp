#include "pinhole/policy/namespace.h"

#include "support/json.h"

using namespace pinhole;

TEST_CASE("that a Namespace exists, and when its mode was set, make it differ from no other") {
  const auto plain = policy::read_namespace(test::parse("{'metadata':{'name':'shop'}}").view());
  CHECK(plain.record.exists);
  CHECK(!policy::read_namespace({}).record.exists);
  CHECK(plain == policy::Namespace{});

  const auto labelled = [](std::string_view manager) {
    return policy::read_namespace(
        test::parse(text::cat("{'metadata':{'labels':{'pinhole.dev/mode':'enforce'},'managedFields':[{'manager':'",
                              manager,
                              "','time':'2026-01-02T03:04:05Z',"
                              "'fieldsV1':{'f:metadata':{'f:labels':{'f:pinhole.dev/mode':{}}}}}]}}"))
            .view());
  };
  CHECK(labelled("kubectl").record.mode_set == text::parse_time("2026-01-02T03:04:05Z").value());
  CHECK(labelled("pinhole").record.mode_set == Time{});
  CHECK(labelled("kubectl") == labelled("pinhole"));
}
