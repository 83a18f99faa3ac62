#include "pinhole/json/patch.h"

#include "support/json.h"

using namespace pinhole;

TEST_CASE("a patch applies as RFC 6902 says, to a copy") {
  const auto before = test::parse("{'list':['a','b','c'],'map':{'x':1}}");
  json::Patch patch;
  patch.remove("/list/0");
  patch.add("/list/-", "d");
  patch.move("/list/2", "/list/0");
  patch.add(json::pointer("/map", "a/b~"), true);
  patch.add("/map/x", 2);
  CHECK(test::written(patch.applied_to(before.view()).value().view()) ==
        "{'list':['d','b','c'],'map':{'x':2,'a/b~':true}}");
  CHECK(test::written(before["list"]) == "['a','b','c']");
  CHECK(test::contains(patch.text().str(), R"({"op":"add","path":"/map/a~1b~0","value":true})"));
}

TEST_CASE("a patch that is laid over a value leaves it as it was") {
  const auto* written = "{'a':{'b':[{'c':[1]},{'c':[2],'d':{}}]},'e/~':{'0':[3]},'f':{'g':[4]}}";
  const auto before = test::parse(written);
  json::Patch patch;
  patch.remove("/a/b/0");
  patch.add("/a/b/0/c/0", 5);
  patch.move("/a/b", "/moved");
  patch.add("/moved/0/d/new", 6);
  patch.remove("/e~1~0/0/0");
  const auto after = patch.laid_over(before.view()).value();
  CHECK(after.view() == patch.applied_to(before.view()).value().view());
  CHECK(after["f"]["g"].raw() == before["f"]["g"].raw());
  CHECK(test::written(before.view()) == written);
}

TEST_CASE("a patch that does not fit fails") {
  for (const auto* path : {"/absent/x", "/list/5", "/list/x", ""}) {
    json::Patch patch;
    patch.add(path, 1);
    CHECK_FALSE(patch.applied_to(test::parse("{'list':[]}").view()));
  }
}
