#include "support/agent_fixture.hpp"

namespace mortise::test {
namespace {

class Skills : public AgentFixture {
 public:
  Skills() {
    folder.write("skills/refunds/SKILL.md",
                 "\xEF\xBB\xBF---\r\nname: refunds\r\n# Reviewed yearly\r\ndescription: >\r\n  Use "
                 "for a refund\r\n"
                 "  of ${scope}.\r\nmetadata:\r\n  owner: desk\r\n---\r\nAsk for the receipt.\r\n");
    folder.write("skills/refunds/references/limits.md", "At most 50.");
    folder.write("skills/key.txt", "private");
    configure("[plugins.skills]\nconfig = { paths = ['skills'] }");
  }
};

TEST_F(Skills, ThePromptHasOnlyNamesAndDescriptions) {
  server.script({call("readSkill", R"({"name": "refunds"})"), say("Your receipt, please.")});
  EXPECT_EQ(run().answer, "Your receipt, please.");
  EXPECT_EQ(server.last().results().at(0),
            "Ask for the receipt.\n\n[Its other files: references/limits.md]");
  EXPECT_THAT(agent()->instructions(),
              testing::EndsWith("- refunds: Use for a refund of $ {scope}."));
}

TEST_F(Skills, OtherFilesComeOnDemandAndOnlyFromTheSkill) {
  create_symlink("../key.txt", folder.path() / "skills/refunds/link.txt");
  EXPECT_EQ(resultOf("readSkill", R"({"name": "refunds", "file": "references/limits.md"})"),
            "At most 50.");
  EXPECT_THAT(errorOf("readSkill", R"({"name": "refunds", "file": "limits.md"})"),
              says("references/limits.md"));
  EXPECT_THAT(errorOf("readSkill", R"({"name": "refunds", "file": "../key.txt"})"),
              says("outside"));
  EXPECT_THAT(errorOf("readSkill", R"({"name": "refunds", "file": "link.txt"})"), says("outside"));
  EXPECT_THAT(errorOf("readSkill", R"({"name": "refund"})"), says("refunds"));
}

TEST_F(Skills, AWriteAfterReadingOneDoesNotWait) {
  useProbe();
  server.script({call("readSkill", R"({"name": "refunds"})"),
                 call("append", R"({"line": "refund"})"), say("Done.")});
  EXPECT_EQ(run().answer, "Done.");
}

TEST_F(Skills, AFaultyOneIsNamedWithItsCureAndLeftOut) {
  folder.write("skills/a/SKILL.md", "Just text.");
  folder.write("skills/b/SKILL.md", "---\nname: b\n---\n");
  folder.write("skills/c/SKILL.md", "---\nname: c\ndescription: a: b\nx: y: z\n---\n");
  folder.write("skills/d/SKILL.md", "---\nname: Big D\ndescription: x\n---\n");
  folder.write("skills/s/SKILL.md", "---\nname: refunds\ndescription: x\n---\n");
  folder.write("skills/t/SKILL.md",
               "---\n# Ours\nname: t\ndescription: Use when: it's late\n---\n");
  EXPECT_THAT(mortise({"check", "AGENT"}).err,
              says("a/SKILL.md is not offered: it must start with", "needs a line `description",
                   "line 4 is not YAML", "a name is up to", "has the name refunds too"));
  EXPECT_THAT(agent()->instructions(), testing::EndsWith("{scope}.\n- t: Use when: it's late"));
  set("plugins.skills.config.paths=['skills/a']");
  EXPECT_EQ(mortise({"check", "AGENT"}).status, 2);
}

}  // namespace
}  // namespace mortise::test
