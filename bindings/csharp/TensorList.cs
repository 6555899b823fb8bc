using System.Collections.ObjectModel;

namespace Vulkite;

/// <summary>The outputs of a run, in the model's order. Disposing of it disposes of each.</summary>
public sealed class TensorList : ReadOnlyCollection<Tensor>, IDisposable
{
    internal TensorList(Tensor[] tensors) : base(tensors) { }

    public void Dispose()
    {
        foreach (var tensor in this) tensor.Dispose();
    }
}
