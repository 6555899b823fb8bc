using static Vulkite.Native;

namespace Vulkite;

/// <summary>How an image becomes an input. Floats are (sample / 255 - mean) / deviation.</summary>
public sealed record ImageOptions
{
    /// <summary>One value, one a channel, or none for ImageNet's.</summary>
    public double[] Mean { get; init; } = [];
    /// <inheritdoc cref="Mean"/>
    public double[] Deviation { get; init; } = [];
    /// <summary>The fraction of the centre to keep, up to 1.</summary>
    public double Crop { get; init; } = 1;
    /// <summary>Unless empty, it stands in for the input's shape, to set sizes that the model leaves open.</summary>
    public long[] Shape { get; init; } = [];

    internal delegate Status Reader(ReadOnlySpan<byte> file, in Image options, out TensorHandle tensor);

    internal unsafe Tensor Read(ReadOnlySpan<byte> file, Reader reader)
    {
        fixed (double* mean = Mean, deviation = Deviation)
        fixed (long* shape = Shape)
        {
            var options = new Image(
                (nint)mean, (nuint)Mean.Length, (nint)deviation, (nuint)Deviation.Length,
                Crop, (nint)shape, (nuint)Shape.Length);
            reader(file, options, out var tensor).Check();
            return new Tensor(tensor);
        }
    }
}
