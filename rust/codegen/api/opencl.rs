// What Khronos's headers have and opencl-sys lacks or has wrong, in its notation. The generator reads this; it is never
// compiled.

// Names for the types of callbacks, which C spells out.

pub type cl_context_callback = Option<
    unsafe extern "C" fn(errinfo: *const c_char, private_info: *const c_void, cb: size_t, user_data: *mut c_void),
>;
pub type cl_program_callback = Option<unsafe extern "C" fn(program: cl_program, user_data: *mut c_void)>;
pub type cl_native_kernel = Option<unsafe extern "C" fn(args: *mut c_void)>;
#[since("1.1")]
pub type cl_event_callback =
    Option<unsafe extern "C" fn(event: cl_event, event_command_status: cl_int, user_data: *mut c_void)>;
#[since("1.1")]
pub type cl_mem_object_destructor = Option<unsafe extern "C" fn(memobj: cl_mem, user_data: *mut c_void)>;
#[since("2.0")]
pub type cl_svm_free_callback = Option<
    unsafe extern "C" fn(
        queue: cl_command_queue,
        num_svm_pointers: cl_uint,
        svm_pointers: *mut *mut c_void,
        user_data: *mut c_void,
    ),
>;
#[since("3.0")]
pub type cl_context_destructor = Option<unsafe extern "C" fn(context: cl_context, user_data: *mut c_void)>;

// Names for groups of constants that have no type in C.

pub type cl_error_code = cl_int;
pub type cl_command_execution_status = cl_int;

// Corrections.

pub type cl_image_desc = _cl_image_desc_anon_union;

pub const CL_IMPORT_MEMORY_WHOLE_ALLOCATION_ARM: size_t = -1;
pub const CL_PARTITION_BY_NAMES_LIST_END_EXT: cl_device_partition_property_ext = -1;
pub const CL_COMMAND_BUFFER_MUTABLE_DISPATCH_ASSERTS_KHR: cl_command_buffer_properties_khr = 0x12B7;
pub const CL_COMMAND_SVM_UNMAP_ARM: cl_command_type = 0x40BE;
pub const CL_SEMAPHORE_HANDLE_OPAQUE_WIN32_NAME_KHR: cl_external_semaphore_handle_type_khr = 0x2068;

pub unsafe fn clGetExtensionFunctionAddress(func_name: *const c_char) -> *mut c_void {}
#[since("1.1")]
pub unsafe fn clCreateSubBuffer(
    buffer: cl_mem,
    flags: cl_mem_flags,
    buffer_create_type: cl_buffer_create_type,
    buffer_create_info: *const c_void,
    errcode_ret: *mut cl_int,
) -> cl_mem {}
pub unsafe fn clCreateImage2D(
    context: cl_context,
    flags: cl_mem_flags,
    image_format: *const cl_image_format,
    image_width: size_t,
    image_height: size_t,
    image_row_pitch: size_t,
    host_ptr: *mut c_void,
    errcode_ret: *mut cl_int,
) -> cl_mem {}
#[since("2.0")]
pub unsafe fn clCreateSamplerWithProperties(
    context: cl_context,
    sampler_properties: *const cl_sampler_properties,
    errcode_ret: *mut cl_int,
) -> cl_sampler {}
pub unsafe fn clEnqueueNDRangeKernel(
    command_queue: cl_command_queue,
    kernel: cl_kernel,
    work_dim: cl_uint,
    global_work_offset: *const size_t,
    global_work_size: *const size_t,
    local_work_size: *const size_t,
    num_events_in_wait_list: cl_uint,
    event_wait_list: *const cl_event,
    event: *mut cl_event,
) -> cl_int {}

// Gone since 1.1.

pub unsafe fn clSetCommandQueueProperty(
    command_queue: cl_command_queue,
    properties: cl_command_queue_properties,
    enable: cl_bool,
    old_properties: *mut cl_command_queue_properties,
) -> cl_int {}

// Constants of extensions.

pub const CL_DEPTH_STENCIL: cl_channel_order = 0x10BE;
pub const CL_UNORM_INT24: cl_channel_type = 0x10DF;
pub const CL_ICDL_OCL_VERSION: cl_icdl_info = 1;
pub const CL_ICDL_VERSION: cl_icdl_info = 2;
pub const CL_ICDL_NAME: cl_icdl_info = 3;
pub const CL_ICDL_VENDOR: cl_icdl_info = 4;

// Apple's OpenCL exports this itself.
pub unsafe fn clGetGLContextInfoAPPLE(
    context: cl_context,
    gl_context: *mut c_void,
    param_name: cl_uint,
    param_value_size: usize,
    param_value: *mut c_void,
    param_value_size_ret: *mut usize,
) -> cl_int {}
