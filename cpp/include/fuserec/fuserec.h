#pragma once

#include "fuserec/build_info.h"
#include "fuserec/data.h"
#include "fuserec/errors.h"
#include "fuserec/fit.h"
#include "fuserec/ids.h"
#include "fuserec/io.h"
#include "fuserec/model.h"
#include "fuserec/options.h"
#include "fuserec/summary.h"
#include "fuserec/update.h"
