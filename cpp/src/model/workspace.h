// What one fit leaves for the next fit of the same PreparedData. No Model keeps it.
#pragma once

#include <memory>
#include <mutex>

#include "factors/fit_factors.h"
#include "fused/fit_fused.h"

namespace fuserec {

class Workspace {
 public:
  struct Contents {
    std::shared_ptr<const FactorModel> factors;  // Null without a factor stage.
    FactorOptions factor_options;
    FusedCache fused;  // It belongs to those factors.
  };

  // Several threads may fit the same data at once, so each works on a copy.
  Contents take() const {
    const std::lock_guard<std::mutex> lock(mutex_);
    return contents_;
  }
  void leave(Contents contents) {
    const std::lock_guard<std::mutex> lock(mutex_);
    contents_ = std::move(contents);
  }

 private:
  mutable std::mutex mutex_;
  Contents contents_;
};

}  // namespace fuserec
