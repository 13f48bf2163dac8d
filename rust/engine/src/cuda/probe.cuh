#line 1 "ferrule_probe"
// Appended to a source in order to learn its kernels' parameter types: see compiler.rs.
// The long names keep clear of the source's own macros.
namespace ferrule_probe {

// An enum is passed as its underlying integer.
template <class ferrule_T, bool = __is_enum(ferrule_T)>
struct ferrule_plain { typedef ferrule_T ferrule_type; };
template <class ferrule_T>
struct ferrule_plain<ferrule_T, true> { typedef __underlying_type(ferrule_T) ferrule_type; };
template <class ferrule_T>
struct ferrule_plain<const ferrule_T, true> { typedef const __underlying_type(ferrule_T) ferrule_type; };
template <class ferrule_T>
struct ferrule_plain<ferrule_T*, false> { typedef typename ferrule_plain<ferrule_T>::ferrule_type* ferrule_type; };

template <class... ferrule_Ts>
__device__ auto ferrule_of(void (*)(ferrule_Ts...)) -> void (*)(typename ferrule_plain<ferrule_Ts>::ferrule_type...);

template <class ferrule_T>
__global__ void ferrule_signature() {}

}
