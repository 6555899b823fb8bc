using static Vulkite.Native;

namespace Vulkite;

/// <summary>An input or output of a model.</summary>
/// <param name="Name">Its name in the model.</param>
/// <param name="Type">Undefined if it is not a tensor.</param>
/// <param name="Shape">Null if the model gives no rank. A size is -1 where each run may have its own.</param>
/// <param name="SizeNames">For each axis, the model's name for such a size, like "batch", or "".</param>
public sealed record ValueInfo(
    string Name, ElementType Type, IReadOnlyList<long>? Shape, IReadOnlyList<string> SizeNames)
{
    internal static ValueInfo Of(nint info)
    {
        long rank = vulkite_value_info_rank(info);
        var axes = (nuint)Math.Max(rank, 0);
        return new(
            vulkite_value_info_name(info),
            vulkite_value_info_type(info),
            rank < 0 ? null : Collect(axes, axis => vulkite_value_info_size(info, axis)),
            Collect<string>(axes, axis => vulkite_value_info_size_name(info, axis)));
    }
}

/// <summary>A node that the GPU left to the CPU, and why.</summary>
public sealed record DeclinedNode(string Name, string OpType, string Reason)
{
    internal static DeclinedNode Of(nint node) =>
        new(vulkite_node_info_name(node), vulkite_node_info_op_type(node), vulkite_node_info_reason(node));
}
