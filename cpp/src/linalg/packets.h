// The widest vector of floats at this CPU level. For *.simd.cpp files only.
#pragma once

#include <Eigen/Core>

namespace fuserec::FUSEREC_LEVEL {

using Packet = Eigen::internal::packet_traits<float>::type;
inline constexpr int kLanes = Eigen::internal::packet_traits<float>::size;

using Eigen::internal::pmadd;
using Eigen::internal::pmul;
using Eigen::internal::pnmadd;
using Eigen::internal::predux;
using Eigen::internal::pstore;

inline Packet load(const float* aligned) { return Eigen::internal::pload<Packet>(aligned); }
inline Packet load_unaligned(const float* values) { return Eigen::internal::ploadu<Packet>(values); }
inline Packet broadcast(float value) { return Eigen::internal::pset1<Packet>(value); }

}  // namespace fuserec::FUSEREC_LEVEL
