using System.Diagnostics.CodeAnalysis;

namespace Vulkite;

/// <summary>The numbers are those of ONNX's TensorProto.DataType.</summary>
[SuppressMessage("Naming", "CA1720", Justification = "These are the names of types.")]
public enum ElementType
{
    Undefined = 0,
    Float32 = 1,
    UInt8 = 2,
    Int8 = 3,
    UInt16 = 4,
    Int16 = 5,
    Int32 = 6,
    Int64 = 7,
    Bool = 9,
    Float16 = 10,
    Float64 = 11,
    UInt32 = 12,
    UInt64 = 13,
}

internal static class Element<T> where T : unmanaged
{
    public static ElementType Type => default(T) switch
    {
        float => ElementType.Float32,
        byte => ElementType.UInt8,
        sbyte => ElementType.Int8,
        ushort => ElementType.UInt16,
        short => ElementType.Int16,
        int => ElementType.Int32,
        long => ElementType.Int64,
        bool => ElementType.Bool,
        Half => ElementType.Float16,
        double => ElementType.Float64,
        uint => ElementType.UInt32,
        ulong => ElementType.UInt64,
        _ => throw new ArgumentException($"a tensor cannot hold {typeof(T)}"),
    };
}
