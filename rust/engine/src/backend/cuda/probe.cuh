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

template <class ferrule_T>
struct ferrule_bare<ferrule_T* __restrict__> : ferrule_bare<ferrule_T*> {};

// A value that converts only to one primitive, signed or not. `long` counts as the integer of its size.
template <class ferrule_T, class ferrule_U> struct ferrule_same { enum { ferrule_value = 0 }; };
template <class ferrule_T> struct ferrule_same<ferrule_T, ferrule_T> { enum { ferrule_value = 1 }; };
template <bool> struct ferrule_if {};
template <> struct ferrule_if<true> { typedef void ferrule_type; };

// A value that converts only to the listed types, and among them only to those with the size of the first.
template <class ferrule_A, class ferrule_B = void, class ferrule_C = void, class ferrule_D = void>
struct ferrule_only {
    template <class ferrule_T, class = typename ferrule_if<
        ferrule_same<ferrule_T, ferrule_A>::ferrule_value || ferrule_same<ferrule_T, ferrule_B>::ferrule_value ||
        ferrule_same<ferrule_T, ferrule_C>::ferrule_value || ferrule_same<ferrule_T, ferrule_D>::ferrule_value>::ferrule_type,
        class = typename ferrule_if<sizeof(ferrule_T) == sizeof(ferrule_A)>::ferrule_type>
    __device__ operator ferrule_T() const;
};

template <unsigned long long, unsigned long long, unsigned long long, class ferrule_T>
__global__ void ferrule_fact() {}

}
