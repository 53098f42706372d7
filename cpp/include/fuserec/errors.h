// Bad data and bad options throw std::invalid_argument, with a message that names the cause.
#pragma once

#include <stdexcept>

#include "fuserec/export.h"

namespace fuserec {

// The progress callback asked to stop.
class FUSEREC_API Cancelled : public std::runtime_error {
 public:
  Cancelled() : std::runtime_error("cancelled") {}
};

}  // namespace fuserec
