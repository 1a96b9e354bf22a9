#include <gmock/gmock.h>
#include <nlohmann/json.hpp>

#include "core/campaign/model/hiding.hpp"
#include "core/spec/campaign_reader.hpp"

namespace burnin::testing {
namespace {

const CampaignSpec& spec() {
  static const auto kSpec = readCampaignSpec(nlohmann::json::parse(R"({
    "nodes": {"selector": {}},
    "pod": {"env": [{"name": "DB_PASSWORD", "value": "correct-horse"}, {"name": "NCCL_DEBUG", "value": "INFO"},
                    {"name": "SSH_KEY", "value": "/etc/keys/id"}, {"name": "MODEL", "value": "llama-3.1-70b"}]},
    "tests": [{"name": "own", "pod": {"env": [{"name": "X", "value": "a1b2c3d4e5f6g7h8i9"}]},
               "custom": {"image": "own", "pass": ["ok"], "command": ["run", "--api-key=battery-staple"]}}]})"));
  return kSpec;
}

TEST(Secrets, AreHiddenByTheirValueTheirLabelOrTheirForm) {
  for (const auto& [line, hidden] : std::map<std::string, std::string>{
           {"login with correct-horse failed", "login with [hidden] failed"},
           {"a1b2c3d4e5f6g7h8i9 and battery-staple", "[hidden] and [hidden]"},
           {"cut short at correct-h", "cut short at [hidden]"},
           {"ect-horse begins the tail", "[hidden] begins the tail"},
           {"HF_TOKEN=unknown-value failed", "HF_TOKEN=[hidden] failed"},
           {R"({"password": "unknown-value"})", R"({"password": "[hidden]"})"},
           {"AWS_SECRET_ACCESS_KEY: unknown/value", "AWS_SECRET_ACCESS_KEY: [hidden]"},
           {"Authorization: Bearer unknown-value", "Authorization: Bearer [hidden]"},
           {"GET https://me:unknown@example.com/a", "GET https://me:[hidden]@example.com/a"},
           {"401 for hf_abcdefghijklmnopqrst.", "401 for [hidden]."}}) {
    EXPECT_EQ(withoutSecrets(spec(), line), hidden);
    EXPECT_EQ(withoutSecrets(spec(), hidden), hidden);
  }
}

TEST(Secrets, EvidenceStaysReadable) {
  for (const std::string line :
       {"NCCL INFO llama-3.1-70b cannot read /etc/keys/id", "tokens per second: 1234567", "token: 42",
        "GPU-5fd8a7c2-91b3-4e6d-a0f1-0123456789ab, serial 1654922006536", "see https://example.com:8443/a@b",
        "seed 18446744073709551615: row 5 is 0x7fc00000"}) {
    EXPECT_EQ(withoutSecrets(spec(), line), line);
  }
}

}  // namespace
}  // namespace burnin::testing
