// Product kernels are built three times: fp32, fp16 (HALF), and fp16 on matrix units
// (MATRIX_UNITS). This comes first in each.
#ifdef MATRIX_UNITS
#pragma use_vulkan_memory_model
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_KHR_shader_subgroup_basic : require
#extension GL_EXT_shader_explicit_arithmetic_types_float16 : require
#extension GL_EXT_spirv_intrinsics : require
spirv_execution_mode(capabilities = [4467], 4462, 16);  // RoundingModeRTE, for halves
#endif
