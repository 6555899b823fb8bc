#pragma once
// What an HRESULT means.

#include <string>
#include <string_view>

#include "base/error.h"
#include "directml/com.h"

namespace vulkite::directml {

// Such as "887A0004 (DXGI_ERROR_UNSUPPORTED: ...)". docs/windows.md has the remedies.
std::string describe_result(HRESULT result);

ErrorCode code_of(HRESULT result);

// Throws a failure, after `context` and a colon.
void require(HRESULT result, std::string_view context);

}  // namespace vulkite::directml
