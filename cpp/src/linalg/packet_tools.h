// What Eigen's packets lack: converting between signed bytes and whole numbers, and reducing many packets at
// once. For *.simd.cpp files only.
#pragma once

#include <cstdint>

#include "linalg/packets.h"

namespace fuserec::FUSEREC_LEVEL {

// The plain loops of the last branch say what each function does. Compiled for wide packets, they take
// several times as long as the intrinsics.
#if defined(EIGEN_VECTORIZE_AVX512)

inline Packet load_bytes(const std::int8_t* bytes) {
  return _mm512_cvtepi32_ps(_mm512_cvtepi8_epi32(_mm_loadu_si128(reinterpret_cast<const __m128i*>(bytes))));
}

inline void store_bytes(std::int8_t* bytes, Packet values) {
  _mm_storeu_si128(reinterpret_cast<__m128i*>(bytes), _mm512_cvtsepi32_epi8(_mm512_cvtps_epi32(values)));
}

template <int Parity, int N>
Packet every_other(Packet a, Packet b) {
  const __m512i even = _mm512_setr_epi32(0, 2, 4, 6, 8, 10, 12, 14, 16, 18, 20, 22, 24, 26, 28, 30);
  return _mm512_permutex2var_ps(a, _mm512_add_epi32(even, _mm512_set1_epi32(Parity)), b);
}

#elif defined(EIGEN_VECTORIZE_AVX2)

inline Packet load_bytes(const std::int8_t* bytes) {
  return _mm256_cvtepi32_ps(_mm256_cvtepi8_epi32(_mm_loadl_epi64(reinterpret_cast<const __m128i*>(bytes))));
}

inline void store_bytes(std::int8_t* bytes, Packet values) {
  const __m256i words = _mm256_cvtps_epi32(values);
  const __m128i shorts = _mm_packs_epi32(_mm256_castsi256_si128(words), _mm256_extracti128_si256(words, 1));
  _mm_storel_epi64(reinterpret_cast<__m128i*>(bytes), _mm_packs_epi16(shorts, shorts));
}

template <int Parity, int N>
Packet every_other(Packet a, Packet b) {
  // Moves between the two halves are slow, so those are kept apart until the last step.
  if constexpr (N < kLanes) return _mm256_shuffle_ps(a, b, Parity ? 0xdd : 0x88);
  return _mm256_permute2f128_ps(a, b, Parity ? 0x31 : 0x20);
}

#else

inline Packet load_bytes(const std::int8_t* bytes) {
  alignas(64) float values[kLanes];
  for (int k = 0; k < kLanes; ++k) values[k] = bytes[k];
  return load(values);
}

inline void store_bytes(std::int8_t* bytes, Packet packet) {
  alignas(64) float values[kLanes];
  pstore(values, packet);
  for (int k = 0; k < kLanes; ++k)
    bytes[k] = std::int8_t(values[k] > -128 && values[k] < 128 ? values[k] : 0);
}

template <int Parity, int N>
Packet every_other(Packet a, Packet b) {
  alignas(64) float both[2 * kLanes], chosen[kLanes];
  pstore(both, a);
  pstore(both + kLanes, b);
  for (int k = 0; k < kLanes; ++k) chosen[k] = both[2 * k + Parity];
  return load(chosen);
}

#endif

// Lane k of the result combines all lanes of packet_of(first + k). The reductions share their steps, so each
// costs three instructions.
template <int N = kLanes, class PacketOf, class Combine>
EIGEN_ALWAYS_INLINE Packet reduce_each(int first, PacketOf packet_of, Combine combine) {
  if constexpr (N == 1) {
    return packet_of(first);
  } else {
    const Packet a = reduce_each<N / 2>(first, packet_of, combine),
                 b = reduce_each<N / 2>(first + N / 2, packet_of, combine);
    return combine(every_other<0, N>(a, b), every_other<1, N>(a, b));
  }
}

}  // namespace fuserec::FUSEREC_LEVEL
