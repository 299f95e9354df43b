// The server's insides, with no gRPC between them and the test, which lets ThreadSanitizer see all.
#include "tabserve/server/engine/engine.h"

#include <atomic>
#include <deque>
#include <map>
#include <thread>

#include "absl/strings/str_join.h"
#include "protozero/buffer_string.hpp"

#include "tabserve/base/random.h"
#include "tabserve/server/models/follower.h"
#include "tabserve/server/wire/fields.h"
#include "tests/server/helpers.h"

namespace tabserve::testing {
namespace {

using google::protobuf::Descriptor;
using google::protobuf::FieldDescriptor;
using server::Protocol;

class Engine : public ::testing::Test {
 protected:
  Engine() { EXPECT_OK(follower_.Refresh()); }

  server::Reply Answer(const std::string& bytes, server::Arrival arrival) {
    const std::string padded = bytes + std::string(kTextPadding, '\0');
    arrival.received = server::Clock::now();
    server::Reply reply;
    engine_.Answer(arrival, {padded.data(), bytes.size()}, server::Engine::Patience::kAny, reply);
    return reply;
  }

  std::shared_ptr<const server::Version> Live() const {
    return ValueOrThrow(catalog_.Find("toy"))->roles().live;
  }

  ToyRepository models_;
  server::Options options_ = {.watch = {.unknown_values = 3}};
  server::LiveCatalog catalog_;
  server::Follower follower_{models_.path(), options_.watch, catalog_};
  server::Engine engine_{options_, catalog_};
};

// Writes the same message as no library would: fields interleaved, numbers packed or not,
// sub-messages in pieces, texts given twice, and unknown fields all over.
class Scrambler {
 public:
  std::string Scramble(absl::string_view message, const Descriptor& type) {
    return absl::StrJoin(Pieces(message, type), "");
  }

 private:
  static std::string Varint(uint64_t value) {
    std::string bytes;
    protozero::add_varint_to_buffer(&bytes, value);
    return bytes;
  }

  static std::string Delimited(int field, const std::string& bytes) {
    return Varint(server::Delimited(field)) + Varint(bytes.size()) + bytes;
  }

  std::vector<std::string> Pieces(absl::string_view message, const Descriptor& type) {
    std::map<int, std::deque<std::string>> fields = {
        {90, {Delimited(90, "unknown"), Varint(server::Varint(91)) + Varint(300)}}};
    for (protozero::pbf_reader reader = server::ReaderOf(message); reader.next();) {
      const FieldDescriptor& field = *type.FindFieldByNumber(static_cast<int>(reader.tag()));
      if (reader.wire_type() == server::WireType::length_delimited) {
        AddDelimited(field, std::string(server::TakeBytes(reader)), fields[field.number()]);
      } else {
        const std::string tag = Varint(reader.tag_and_type());
        fields[field.number()].push_back(tag +
                                         std::string(server::TakeRun(reader, reader.wire_type())));
      }
    }
    std::vector<std::string> pieces;
    while (!fields.empty()) {
      const auto chosen = std::next(fields.begin(), static_cast<int>(random_.Below(fields.size())));
      pieces.push_back(chosen->second.front());
      chosen->second.pop_front();
      if (chosen->second.empty()) fields.erase(chosen);
    }
    return pieces;
  }

  void AddDelimited(const FieldDescriptor& field, const std::string& bytes,
                    std::deque<std::string>& out) {
    if (field.is_packed()) return AddNumbers(field, bytes, out);
    if (field.message_type() == nullptr) {
      if (!field.is_repeated()) out.push_back(Delimited(field.number(), "overridden"));
      out.push_back(Delimited(field.number(), bytes));
    } else if (field.is_repeated()) {
      out.push_back(Delimited(field.number(), Scramble(bytes, *field.message_type())));
    } else {
      for (const std::string& piece : Pieces(bytes, *field.message_type())) {
        out.push_back(Delimited(field.number(), piece));
      }
    }
  }

  void AddNumbers(const FieldDescriptor& field, std::string run, std::deque<std::string>& out) {
    const bool is_double = field.type() == FieldDescriptor::TYPE_DOUBLE;
    const uint32_t tag =
        is_double ? server::Fixed64(field.number()) : server::Varint(field.number());
    while (!run.empty()) {
      size_t size = is_double ? 8 : 1;
      while (!is_double && (run[size - 1] & 0x80) != 0) ++size;
      const uint64_t form = random_.Below(4);
      if (form == 0) size = run.size();
      out.push_back(form < 2 ? Delimited(field.number(), run.substr(0, size))
                             : Varint(tag) + run.substr(0, size));
      run.erase(0, size);
    }
  }

  Random random_{7};
};

TEST_F(Engine, ReadsEveryEncodingOfARequestAsTheGeneratedParserDoes) {
  v1::PredictRequest columns = ToyColumns(6);
  columns.set_id("abc");
  columns.set_version(1);
  ColumnOf(columns, "note").set_texts(2, std::string(300, 'x'));
  ColumnOf(columns, "age").add_null_rows(4);
  ColumnOf(columns, "plan") = Parsed<v1::Column>(
      "name: 'plan' coded {dictionary: ['3', '1'] codes: [0, 1, 1, 0, 9, 1]} null_rows: [4, 0]");
  inference::ModelInferRequest tensors = ToyTensors(3);
  tensors.mutable_raw_input_contents()->DeleteSubrange(0, 2);
  *tensors.mutable_inputs(0)->mutable_contents() =
      Parsed<inference::InferTensorContents>("bytes_contents: ['Oslo', 'Zürich', '']");
  *tensors.mutable_inputs(1)->mutable_contents() =
      Parsed<inference::InferTensorContents>("int64_contents: [-5, 300, 7]");
  tensors.mutable_inputs(1)->add_shape(1);
  tensors.add_outputs()->set_name("predict_proba");
  const v1::PredictRequest rows = ToyRows(3);

  Scrambler scrambler;
  const std::pair<const google::protobuf::Message*, Protocol> requests[] = {
      {&columns, Protocol::kPredict},
      {&rows, Protocol::kPredict},
      {&tensors, Protocol::kOpenInference}};
  for (const auto& [request, protocol] : requests) {
    const server::Reply expected = Answer(request->SerializeAsString(), {protocol});
    ASSERT_OK(expected.status);
    for (int trial = 0; trial < 50; ++trial) {
      const std::string bytes =
          scrambler.Scramble(request->SerializeAsString(), *request->GetDescriptor());
      const std::unique_ptr<google::protobuf::Message> parsed(request->New());
      ASSERT_TRUE(parsed->ParseFromString(bytes));
      parsed->DiscardUnknownFields();
      ASSERT_EQ(parsed->DebugString(), request->DebugString());
      const server::Reply reply = Answer(bytes, {protocol});
      ASSERT_OK(reply.status);
      ASSERT_EQ(reply.bytes, expected.bytes);
    }
  }
}

TEST_F(Engine, DoesNoWorkPastTheDeadline) {
  const server::Reply reply =
      Answer(ToyColumns(5).SerializeAsString(), {.deadline = std::chrono::system_clock::now()});
  EXPECT_TRUE(absl::IsDeadlineExceeded(reply.status));
  EXPECT_EQ(Live()->counters().Total().rows, 0);
}

TEST_F(Engine, SwapsAndCountsWhileThreadsAnswer) {
  models_.Add(2);
  models_.Add(3);
  v1::PredictRequest request = ToyColumns(2);
  ColumnOf(request, "city").set_texts(1, "Lyon");
  const std::string bytes = request.SerializeAsString();
  const auto first = Live();
  std::atomic<uint64_t> rows_of_first = 0;
  const auto answer = [&](const std::stop_token& stop) {
    while (!stop.stop_requested()) {
      v1::PredictResponse response;
      ASSERT_TRUE(response.ParseFromString(Answer(bytes, {}).bytes));
      ASSERT_NEAR(response.probabilities(1), ToyProbability(0, response.version()), 1e-14);
      if (response.version() == 1) rows_of_first += 2;
    }
  };
  {
    const std::jthread threads[] = {std::jthread(answer), std::jthread(answer)};
    for (int change = 0; change < 60 || rows_of_first < 1000; ++change) {
      models_.Route(change % 3 == 0 ? "{live: 1, shadow: 3}" : "{live: 2, previous: [1]}");
      ASSERT_OK(follower_.Refresh());
      ASSERT_EQ(Live()->counters().Total().rows % 2, 0);
      ASSERT_LE(Live()->drift().Stability().size(), 7);
      ASSERT_LE(Live()->unknown_values().Commonest().size(), 1);
    }
  }
  EXPECT_EQ(first->counters().Total().rows, rows_of_first);
  EXPECT_EQ(first->unknown_values().Commonest().at(2).front().count, rows_of_first / 2);
}

TEST_F(Engine, FreesAVersionOnceItHasNoRole) {
  const std::weak_ptr<const server::Version> first = Live();
  ASSERT_OK(Answer(ToyColumns(1).SerializeAsString(), {}).status);
  models_.Add(2);
  models_.Route("live: 2");
  ASSERT_OK(follower_.Refresh());
  EXPECT_TRUE(first.expired());
}

}  // namespace
}  // namespace tabserve::testing
