#line 1 "ferrule_probe"
// Appended to a source in order to learn its kernels' parameter types and its structs' layouts: see probe.rs.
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

// A type without reference and qualifiers.
template <class ferrule_T>
struct ferrule_bare : ferrule_plain<ferrule_T> {};
template <class ferrule_T>
struct ferrule_bare<ferrule_T&> : ferrule_bare<ferrule_T> {};
template <class ferrule_T>
struct ferrule_bare<const ferrule_T> : ferrule_bare<ferrule_T> {};
template <class ferrule_T>
struct ferrule_bare<volatile ferrule_T> : ferrule_bare<ferrule_T> {};
template <class ferrule_T>
struct ferrule_bare<const volatile ferrule_T> : ferrule_bare<ferrule_T> {};

// The innermost element of an array, or any other type itself.
template <class ferrule_T>
struct ferrule_element { typedef ferrule_T ferrule_type; };
template <class ferrule_T, decltype(sizeof 0) ferrule_N>
struct ferrule_element<ferrule_T[ferrule_N]> : ferrule_element<ferrule_T> {};

template <unsigned long long, unsigned long long, unsigned long long, class ferrule_T>
__global__ void ferrule_fact() {}

}
