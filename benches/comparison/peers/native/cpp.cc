// Generated C++, on arenas.

#include <cstdlib>
#include <string>

#include "descriptor.pb.h"
#include "example.pb.h"
#include "google/protobuf/any.pb.h"
#include "google/protobuf/message.h"
#include "google/protobuf/util/field_mask_util.h"
#include "google/protobuf/util/message_differencer.h"
#include "onnx.pb.h"
#include "shapes.pb.h"
#include "small.pb.h"

using google::protobuf::Any;
using google::protobuf::Arena;
using google::protobuf::DescriptorPool;
using google::protobuf::FieldMask;
using google::protobuf::Message;
using google::protobuf::MessageFactory;
using google::protobuf::util::FieldMaskUtil;
using google::protobuf::util::MessageDifferencer;

// As in tally.rs.
struct Tally {
  uint64_t count = 0, sum = 0;

  static uint64_t word(const std::string& value) { return value.size(); }
  static uint64_t word(float value) { return absl::bit_cast<uint32_t>(value); }
  static uint64_t word(double value) { return absl::bit_cast<uint64_t>(value); }
  template <typename T>
  static uint64_t word(T value) { return value; }

  template <typename T>
  void add(const T& value) { count++, sum += word(value); }
  template <typename T>
  void add_if_set(const T& value) { count += word(value) != 0, sum += word(value); }
};

#include "readers.h"

// Counts the values that differ. A message that has one is reported too, and is not counted.
struct Counter : MessageDifferencer::Reporter {
  using Path = std::vector<MessageDifferencer::SpecificField>;
  uint64_t count = 0;

  void ReportAdded(const Message&, const Message&, const Path&) override { count++; }
  void ReportDeleted(const Message&, const Message&, const Path&) override { count++; }
  void ReportModified(const Message&, const Message&, const Path& path) override {
    count += path.back().field->message_type() == nullptr;
  }
};

extern "C" {

volatile uint64_t peer_cpp_sum;

uint64_t peer_cpp_read(size_t root, const Message* message) {
  Tally tally;
  read_root(root, *message, tally);
  peer_cpp_sum = tally.sum;
  return tally.count;
}

const Message* peer_cpp_prototype(const char* name, size_t size) {
  auto* pool = DescriptorPool::generated_pool();
  auto* type = pool->FindMessageTypeByName(std::string(name, size));
  return MessageFactory::generated_factory()->GetPrototype(type);
}

Message* peer_cpp_parse(const Message* prototype, const char* data, size_t size) {
  Message* message = prototype->New(new Arena);
  if (!message->ParseFromString(absl::string_view(data, size))) abort();
  return message;
}

void peer_cpp_free(Message* message) { delete message->GetArena(); }

Message* peer_cpp_merge(const Message* source, size_t times) {
  Message* merged = source->New(new Arena);
  for (size_t i = 0; i < times; i++) merged->MergeFrom(*source);
  return merged;
}

bool peer_cpp_equal(const Message* left, const Message* right) {
  return MessageDifferencer::Equals(*left, *right);
}

uint64_t peer_cpp_diff(const Message* left, const Message* right) {
  Counter counter;
  MessageDifferencer differencer;
  differencer.ReportDifferencesTo(&counter);
  differencer.Compare(*left, *right);
  return counter.count;
}

const FieldMask* peer_cpp_new_mask(const char* paths, size_t size) {
  auto* mask = new FieldMask;
  FieldMaskUtil::FromString(absl::string_view(paths, size), mask);
  return mask;
}

Message* peer_cpp_mask(const Message* source, const FieldMask* mask) {
  Message* merged = source->New(new Arena);
  FieldMaskUtil::MergeMessageTo(*source, *mask, {}, merged);
  return merged;
}

Message* peer_cpp_pack(const Message* message) {
  Any* any = Arena::Create<Any>(new Arena);
  if (!any->PackFrom(*message)) abort();
  return any;
}

Message* peer_cpp_unpack(const Message* prototype, const Any* any) {
  Message* message = prototype->New(new Arena);
  if (!any->UnpackTo(message)) abort();
  return message;
}

size_t peer_cpp_size(const Message* message) { return message->ByteSizeLong(); }

void peer_cpp_write(const Message* message, uint8_t* out) {
  (void)message->SerializeWithCachedSizesToArray(out);
}
}
