// xxHash, with every symbol private, so that a host's own copy cannot clash with it.
#pragma once

#define XXH_INLINE_ALL
#include "../../third_party/xxhash/xxhash.h"
