// Put before a source in order to learn which parameters are textures and surfaces: see probe.rs.
template <int ferrule_kind>
struct ferrule_handle {
    unsigned long long ferrule_value;
    ferrule_handle() = default;
    __device__ constexpr ferrule_handle(unsigned long long ferrule_from) : ferrule_value(ferrule_from) {}
    __device__ operator unsigned long long() const { return ferrule_value; }
};
#define cudaTextureObject_t ferrule_handle<0>
#define cudaSurfaceObject_t ferrule_handle<1>
