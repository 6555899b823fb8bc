vulkite_room(ops vulkite_kernels)
