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

// What was given as a model file is cut, altered, of a newer format, or no model at all.
class FUSEREC_API ModelFileError : public std::invalid_argument {
 public:
  using std::invalid_argument::invalid_argument;
};

}  // namespace fuserec
