// upb, with layouts built at run time from descriptors.

#include <stdlib.h>
#include <string.h>

#include "google/protobuf/descriptor.upb.h"
#include "upb/message/array.h"
#include "upb/message/map.h"
#include "upb/reflection/def.h"
#include "upb/reflection/message.h"
#include "upb/wire/decode.h"
#include "upb/wire/encode.h"

// A message or its bytes, with the arena that holds them.
typedef struct {
  upb_Arena* arena;
  upb_Message* message;
} Owned;

typedef struct {
  upb_Arena* arena;
  char* data;
  size_t size;
} Encoded;

enum { kRecordFields = 10 };

// The fields of a small.Record with a value for each.
typedef struct {
  const upb_MessageDef* type;
  const upb_FieldDef* fields[kRecordFields];
  upb_MessageValue values[kRecordFields];
} Recipe;

static void require(bool condition) {
  if (!condition) abort();
}

upb_DefPool* peer_upb_pool(const char* data, size_t size) {
  upb_Arena* arena = upb_Arena_New();
  upb_DefPool* pool = upb_DefPool_New();
  google_protobuf_FileDescriptorSet* set = google_protobuf_FileDescriptorSet_parse_ex(
      data, size, NULL, kUpb_DecodeOption_AliasString, arena);
  require(set);
  size_t count;
  const google_protobuf_FileDescriptorProto* const* files =
      google_protobuf_FileDescriptorSet_file(set, &count);
  upb_Status status;
  upb_Status_Clear(&status);
  for (size_t i = 0; i < count; i++) require(upb_DefPool_AddFile(pool, files[i], &status));
  upb_Arena_Free(arena);
  return pool;
}

void peer_upb_free_pool(upb_DefPool* pool) { upb_DefPool_Free(pool); }

const upb_MessageDef* peer_upb_find(const upb_DefPool* pool, const char* name, size_t size) {
  return upb_DefPool_FindMessageByNameWithSize(pool, name, size);
}

void peer_upb_free_arena(upb_Arena* arena) { upb_Arena_Free(arena); }

static Owned new_message(const upb_MessageDef* type) {
  upb_Arena* arena = upb_Arena_New();
  return (Owned){arena, upb_Message_New(upb_MessageDef_MiniTable(type), arena)};
}

// Strings point into the input, as ours do.
Owned peer_upb_parse(const upb_MessageDef* type, const char* data, size_t size) {
  Owned owned = new_message(type);
  int options = kUpb_DecodeOption_AliasString | kUpb_DecodeOption_CheckRequired;
  require(upb_Decode(data, size, owned.message, upb_MessageDef_MiniTable(type), NULL, options,
                     owned.arena) == kUpb_DecodeStatus_Ok);
  return owned;
}

Encoded peer_upb_serialize(const upb_MessageDef* type, const upb_Message* message) {
  Encoded out = {upb_Arena_New(), NULL, 0};
  require(upb_Encode(message, upb_MessageDef_MiniTable(type), 0, out.arena, &out.data, &out.size) ==
          kUpb_EncodeStatus_Ok);
  return out;
}

static uint64_t walk_message(const upb_MessageDef* type, const upb_Message* message);

static uint64_t walk_value(const upb_MessageDef* type, upb_MessageValue value) {
  return type ? walk_message(type, value.msg_val) : 1;
}

static uint64_t walk_message(const upb_MessageDef* type, const upb_Message* message) {
  uint64_t count = 0;
  const upb_FieldDef* field;
  upb_MessageValue value;
  for (size_t at = kUpb_Message_Begin; upb_Message_Next(message, type, NULL, &field, &value, &at);) {
    const upb_MessageDef* child = upb_FieldDef_MessageSubDef(field);
    if (upb_FieldDef_IsMap(field)) {
      child = upb_FieldDef_MessageSubDef(upb_MessageDef_Field(child, 1));
      upb_MessageValue key, element;
      for (size_t i = kUpb_Map_Begin; upb_Map_Next(value.map_val, &key, &element, &i);) {
        count += 1 + walk_value(child, element);
      }
    } else if (upb_FieldDef_IsRepeated(field)) {
      for (size_t i = 0, size = upb_Array_Size(value.array_val); i < size; i++) {
        count += walk_value(child, upb_Array_Get(value.array_val, i));
      }
    } else {
      count += walk_value(child, value);
    }
  }
  return count;
}

uint64_t peer_upb_walk(const upb_MessageDef* type, const upb_Message* message) {
  return walk_message(type, message);
}

int64_t peer_upb_set_get(const upb_MessageDef* type, int64_t times) {
  Owned owned = new_message(type);
  const upb_FieldDef* id = upb_MessageDef_FindFieldByName(type, "id");
  int64_t sum = 0;
  for (int64_t i = 1; i <= times; i++) {
    upb_Message_SetFieldByDef(owned.message, id, (upb_MessageValue){.int64_val = i}, owned.arena);
    sum += upb_Message_GetFieldByDef(owned.message, id).int64_val;
  }
  upb_Arena_Free(owned.arena);
  return sum;
}

const Recipe* peer_upb_recipe(const upb_MessageDef* type, const upb_Message* model) {
  Recipe* recipe = malloc(sizeof(Recipe));
  recipe->type = type;
  for (int i = 0; i < kRecordFields; i++) {
    recipe->fields[i] = upb_MessageDef_Field(type, i);
    recipe->values[i] = upb_Message_GetFieldByDef(model, recipe->fields[i]);
  }
  return recipe;
}

// Strings are copied into the arena, so that the message owns its content as the others' do.
Owned peer_upb_build(const Recipe* recipe) {
  Owned owned = new_message(recipe->type);
  for (int i = 0; i < kRecordFields; i++) {
    upb_MessageValue value = recipe->values[i];
    if (upb_FieldDef_IsString(recipe->fields[i])) {
      char* copy = upb_Arena_Malloc(owned.arena, value.str_val.size);
      value.str_val.data = memcpy(copy, value.str_val.data, value.str_val.size);
    }
    upb_Message_SetFieldByDef(owned.message, recipe->fields[i], value, owned.arena);
  }
  return owned;
}
