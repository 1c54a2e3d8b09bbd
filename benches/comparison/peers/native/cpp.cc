// Generated C++, on arenas.

#include <cstdlib>
#include <string>

#include "google/protobuf/message.h"

using google::protobuf::Arena;
using google::protobuf::DescriptorPool;
using google::protobuf::Message;
using google::protobuf::MessageFactory;

extern "C" {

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

size_t peer_cpp_size(const Message* message) { return message->ByteSizeLong(); }

void peer_cpp_write(const Message* message, uint8_t* out) {
  (void)message->SerializeWithCachedSizesToArray(out);
}
}
