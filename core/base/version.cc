#include "tabserve/base/version.h"

namespace tabserve {

const char* ProductVersion() { return TABSERVE_VERSION; }

}  // namespace tabserve
