#include "allocations.h"

#include <algorithm>
#include <cstdlib>
#include <new>

fuserec::testing::Allocations fuserec::testing::allocations;

#ifndef _WIN32
namespace {

void* allocate(std::size_t size, std::align_val_t alignment = std::align_val_t(alignof(std::max_align_t))) {
  using fuserec::testing::allocations;
  allocations.bytes += size;
  void* memory = nullptr;
  if (allocations.count++ == allocations.failing) return nullptr;
  return posix_memalign(&memory, std::size_t(alignment), std::max<std::size_t>(size, 1)) == 0 ? memory
                                                                                              : nullptr;
}

void* or_throw(void* memory) { return memory != nullptr ? memory : throw std::bad_alloc(); }

}  // namespace

// A sanitizer brings its own of every form, so none can be left to fall back on another.
#define FUSEREC_REPLACE(New, Delete)                                                                 \
  void* operator New(std::size_t size) { return or_throw(allocate(size)); }                          \
  void* operator New(std::size_t size, std::align_val_t to) { return or_throw(allocate(size, to)); } \
  void* operator New(std::size_t size, const std::nothrow_t&) noexcept { return allocate(size); }    \
  void operator Delete(void* memory) noexcept { std::free(memory); }                                 \
  void operator Delete(void* memory, std::size_t) noexcept { std::free(memory); }                    \
  void operator Delete(void* memory, std::align_val_t) noexcept { std::free(memory); }               \
  void operator Delete(void* memory, std::size_t, std::align_val_t) noexcept { std::free(memory); }

FUSEREC_REPLACE(new, delete)
FUSEREC_REPLACE(new[], delete[])
#endif
