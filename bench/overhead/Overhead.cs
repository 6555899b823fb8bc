// The case "small" of overhead.c, with the same arguments and output.
using System.Diagnostics;
using Vulkite;

var (warmUp, measured) = (TimeSpan.FromSeconds(double.Parse(args[1])), TimeSpan.FromSeconds(double.Parse(args[2])));
var (fewestRuns, count) = (int.Parse(args[3]), int.Parse(args[4]));
float[] values = [.. Enumerable.Range(1, count).Select(value => (float)value)];

using var session = new Session(args[0], new() { Strict = true });
using var input = Tensor.From<float>(values, [count], session.Device);
using var output = new Tensor(ElementType.Float32, [count], session.Device);

Durations(warmUp);
output.Write<float>(new float[count]);
Console.WriteLine($"small {string.Join(' ', Durations(measured))}");
if (output.ToArray<float>().SequenceEqual(values.Select(value => -value))) return 0;
Console.Error.WriteLine("overhead: an output is wrong");
return 1;

List<double> Durations(TimeSpan time)
{
    List<double> taken = [];
    for (var whole = Stopwatch.StartNew(); taken.Count < fewestRuns || whole.Elapsed < time;)
    {
        long start = Stopwatch.GetTimestamp();
        session.Run([input], [output]);
        taken.Add((double)(Stopwatch.GetTimestamp() - start) / Stopwatch.Frequency);
    }
    return taken;
}
