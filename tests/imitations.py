"""The abilities and limits of GPUs that we lack, as variables of the environment."""

PLAIN = "cooperative_matrix,slow_compiles"
LEAST_BUFFERS = f"workgroups=65535,buffer_bytes={1 << 27},allocation_bytes={1 << 30}"


def imitation(mask, subgroup_size):
    """Only lavapipe changes its subgroups, which are as wide as its vectors of 32 bits."""
    return {"VULKITE_MASK": mask, "LP_NATIVE_VECTOR_WIDTH": str(32 * subgroup_size)}


IMITATIONS = {
    "intel": imitation(f"{PLAIN},shared_bytes=32768,workgroup_threads=448,workgroups=65535", 16),
    # The matrix units of lavapipe 26.2 crash with wider subgroups.
    "amd": imitation("matrix_lanes,slow_compiles,shared_bytes=32768,host_visible_memory", 8),
    "phone": imitation(f"{PLAIN},{LEAST_BUFFERS},shared_bytes=16384,workgroup_threads=384", 4),
    "minimum": imitation(
        f"{PLAIN},{LEAST_BUFFERS},shared_bytes=16384,workgroup_threads=128,"
        "host_visible_memory,update_after_bind",
        8,
    ),
}
