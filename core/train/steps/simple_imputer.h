#pragma once

#include "tabserve/train/steps/missing/simple_imputer.h"
