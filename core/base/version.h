#pragma once

namespace tabserve {

// The release, such as "0.1.0".
const char* ProductVersion();

}  // namespace tabserve
