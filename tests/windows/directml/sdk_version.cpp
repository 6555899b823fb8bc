// NOLINTNEXTLINE(readability-identifier-naming): Microsoft's name
extern "C" const unsigned D3D12SDKVersion = SDK_VERSION;
