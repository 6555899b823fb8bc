namespace Vulkite;

public enum ErrorCode
{
    /// <summary>An argument, option, input or model is wrong.</summary>
    InvalidArgument = 1,
    /// <summary>A file, library, driver or device is missing.</summary>
    NotFound = 2,
    /// <summary>Valid, but beyond this version or this device.</summary>
    Unsupported = 3,
    OutOfMemory = 4,
    DeviceLost = 5,
    /// <summary>Also what ONNX Runtime reports without a finer code.</summary>
    Other = 6,
}

/// <summary>An error of the native library. The message names the cause.</summary>
public sealed class VulkiteException(ErrorCode code, string message) : Exception(message)
{
    public ErrorCode Code { get; } = code;
}
