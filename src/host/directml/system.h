#pragma once
// The files and adapters that the route has in this process.

#include "directml/d3d12_runtime.h"
#include "directml/library.h"

namespace vulkite::host {

// Listed once.
const directml::AdapterList& known_adapters();

// It starts in the folder that the app or the environment names.
directml::AgilitySearch find_agility_sdk();

// Also throws if ONNX Runtime could not use it.
directml::Library load_directml();

}  // namespace vulkite::host
