//! Compiles CUDA source. None of this needs a GPU.

use std::collections::HashMap;
use std::fs;

use ferrule_drivers::cuda;
use serde::{Deserialize, Serialize};

use super::nvrtc::{self, Run};
use super::probe;
use super::ptx::{self, Global};
use super::signature::Entry;
use crate::backend::Interface;
use crate::model::{Element, Error, Fact, MemberName, Result};
use crate::source::Unit;

#[derive(Default, Deserialize, Serialize)]
pub struct Compiled {
    /// A cubin, or PTX for a GPU that is newer than the compiler.
    pub image: Vec<u8>,
    pub entries: Vec<Entry>,
    pub globals: Vec<Global>,
    pub log: String,
}

impl Compiled {
    pub fn save(&self) -> Vec<u8> {
        postcard::to_stdvec(self).expect("writing to a vector does not fail")
    }

    pub fn interface(&self) -> Interface {
        Interface {
            parameters: self.entries.iter().flat_map(|entry| entry.parameters.clone()).collect(),
            variable_types: self.globals.iter().map(|global| probe::element_of(&global.name)).collect(),
        }
    }
}

/// `capability` is the GPU's compute capability, such as 90 for 9.0.
pub fn compile(unit: &Unit, capability: i32) -> Result<Compiled> {
    let (target, exact) = target(capability)?;
    let for_probes = options(unit, target, false);
    let own_options = options(unit, target, exact);
    let (run, foreseen) = match probe::compile_and_foresee(unit, &own_options) {
        Some(both) => both,
        None => (Run::compile(unit, &own_options, &unit.instances)?, HashMap::new()),
    };
    let (ptx, cubin) = (run.ptx()?, run.cubin()?);
    let (mut entries, globals) = (ptx::entries(&ptx), ptx::globals(&ptx));
    entries.retain(|entry| !foreseen.values().any(|probe| *probe == entry.symbol));
    for instance in &unit.instances {
        let symbol = run.symbol(instance)?;
        entries.iter_mut().filter(|entry| entry.symbol == symbol).for_each(|entry| entry.name.clone_from(instance));
    }
    probe::signatures(unit, &for_probes, &foreseen, &mut entries)?;
    probe::handles(unit, &for_probes, &mut entries)?;
    Ok(Compiled { image: if cubin.is_empty() { ptx.into_bytes() } else { cubin }, entries, globals, log: run.log()? })
}

pub fn members(unit: &Unit, capability: i32, members: &[MemberName]) -> Result<Option<Vec<Fact>>> {
    probe::members(unit, &options(unit, target(capability)?.0, false), members)
}

pub fn is_made_of(unit: &Unit, capability: i32, ty: &str, element: Element, count: usize) -> Result<bool> {
    probe::is_made_of(unit, &options(unit, target(capability)?.0, false), ty, element, count)
}

/// Whether the unit is compiled to code that must be linked before it can be loaded.
pub fn is_relocatable(unit: &Unit) -> bool {
    let names = ["-rdc=true", "--relocatable-device-code=true", "-dc", "--device-c"];
    unit.options.iter().any(|option| names.contains(&option.as_str()))
}

/// Identifies the compiler for the cache. It uses NVRTC's file, which says more than its version and needs no call into
/// it.
pub fn identity(capability: i32) -> Option<String> {
    let file = ferrule_drivers::nvrtc::file().ok()?;
    let compiler = match fs::metadata(&file) {
        Ok(about) => format!("{file:?} {} {:?}", about.len(), about.modified().ok()?),
        Err(_) => format!("{:?}", nvrtc::version().ok()?),
    };
    Some(format!("sm_{capability} {compiler} {:?}", cuda::version().ok()?))
}

/// The newest architecture that NVRTC has for this GPU, and whether that is the GPU's own.
fn target(capability: i32) -> Result<(i32, bool)> {
    let (major, minor) = nvrtc::version()?;
    if let Ok((driver, driver_minor)) = cuda::version()
        && major > driver
    {
        return Err(Error::unavailable(format!(
            "NVRTC is of CUDA {major}.{minor}, but the driver serves only {driver}.{driver_minor}. \
             Install NVRTC {driver}, or a newer driver."
        )));
    }
    let usable = nvrtc::architectures()?.into_iter().filter(|architecture| *architecture <= capability).max();
    usable.map(|target| (target, target == capability)).ok_or_else(|| {
        Error::unavailable(format!(
            "NVRTC {major}.{minor} has no code for this GPU's sm_{capability}. \
             Install NVRTC 12, and name it in -Dferrule.nvrtc.library."
        ))
    })
}

pub fn is_target(option: &str) -> bool {
    option.starts_with("-arch") || option.starts_with("--gpu-architecture")
}

fn options(unit: &Unit, target: i32, machine_code: bool) -> Vec<String> {
    let own = format!("--gpu-architecture={}_{target}", if machine_code { "sm" } else { "compute" });
    unit.options.iter().cloned().chain((!unit.options.iter().any(|it| is_target(it))).then_some(own)).collect()
}

/// These run the real NVRTC, which `./dev test` installs.
#[cfg(all(test, target_os = "linux"))]
mod tests {
    use super::*;
    use crate::model::{Kind, Number, Type};

    const FLOAT: Type = Type::Number(Number::Float(4));

    fn compiled(text: &str, instances: &[&str]) -> Result<Compiled> {
        let mut unit = Unit::of_text("test.cu", text);
        unit.instances = instances.iter().map(ToString::to_string).collect();
        compile(&unit, 90)
    }

    fn kinds(compiled: &Compiled, name: &str) -> Vec<Kind> {
        let entry = compiled.entries.iter().find(|entry| entry.name == name).unwrap();
        entry.parameters.iter().map(|parameter| parameter.kind).collect()
    }

    #[test]
    fn a_pointer_is_told_from_a_long_and_typedefs_and_enums_resolve() {
        let text = r#"typedef float real; enum class Mode : unsigned char { A }; struct Body { int a, b, c; };
            extern "C" __global__ void k(const real* __restrict__ a, long long b, size_t c, float4* d, Mode e, bool f,
                                         void* g, Body h, float** i, void (*j)(int, int)) {}"#;
        let program = compiled(text, &[]).unwrap();
        assert!(program.image.starts_with(b"\x7fELF"));
        let writable = |to| Kind::Pointer { to, read_only: false };
        let expected = [
            Kind::Pointer { to: FLOAT, read_only: true },
            Kind::Value(Type::Number(Number::Signed(8))),
            Kind::Value(Type::Number(Number::Unsigned(8))),
            writable(Type::Vector(Number::Float(4), 4)),
            Kind::Value(Type::Number(Number::Unsigned(1))),
            Kind::Value(Type::Number(Number::Bool)),
            writable(Type::Void),
            Kind::Value(Type::Other),
            writable(Type::Address),
            Kind::Value(Type::Other),
        ];
        assert_eq!(kinds(&program, "k"), expected);
        assert_eq!(program.entries[0].parameters[0].spelling, "const float*");
    }

    #[test]
    fn cpp_kernels_go_by_their_plain_names() {
        let text = "namespace image { __global__ void blur(float* a) {} }
            template <class T, int N> __global__ void reduce(const T* a, T b) {}
            __global__ void twice(int a) {} __global__ void twice(float a) {}";
        let program = compiled(text, &["reduce<float, 4>"]).unwrap();
        assert_eq!(kinds(&program, "image::blur"), [Kind::Pointer { to: FLOAT, read_only: false }]);
        assert_eq!(
            kinds(&program, "reduce<float, 4>"),
            [Kind::Pointer { to: FLOAT, read_only: true }, Kind::Value(FLOAT)]
        );
        assert_eq!(kinds(&program, "twice(float)"), [Kind::Value(FLOAT)]);
    }

    #[test]
    fn a_kernel_that_cannot_be_probed_costs_the_others_nothing() {
        let text = r#"namespace n { extern "C" __global__ void hidden(float* a) {} }
            extern "C" __global__ void plain(float* a) {}"#;
        let program = compiled(text, &[]).unwrap();
        assert!(matches!(kinds(&program, "hidden")[..], [Kind::Value(Type::Bits { size: 8, .. })]));
        assert_eq!(kinds(&program, "plain"), [Kind::Pointer { to: FLOAT, read_only: false }]);
    }

    #[test]
    fn textures_and_surfaces_are_told_from_integers() {
        let text = "__global__ void k(cudaTextureObject_t t, unsigned long long n, cudaSurfaceObject_t s) {
            cudaTextureObject_t copy = t; surf2Dwrite(tex2D<float>(copy, 0, 0), s, n, 0); }";
        let expected = [Type::Texture, Type::Number(Number::Unsigned(8)), Type::Surface].map(Kind::Value);
        assert_eq!(kinds(&compiled(text, &[]).unwrap(), "k"), expected);
    }

    fn facts_of(unit: &Unit, ty: &str, paths: &[&str]) -> Option<Vec<Fact>> {
        members(unit, 90, &paths.iter().map(|path| MemberName::new(ty, path)).collect::<Vec<_>>()).unwrap()
    }

    #[test]
    fn members_of_several_types_are_told_at_once() {
        let unit = Unit::of_text("k.cu", "struct A { char a; short b; }; struct B { char a; double b; };");
        let facts = members(&unit, 90, &[MemberName::new("A", "b"), MemberName::new("B", "b")]).unwrap().unwrap();
        assert_eq!([facts[0].offset, facts[1].offset], [2, 8]);
    }

    #[test]
    fn members_are_told_with_their_types_and_offsets() {
        let text =
            "namespace { enum E : short { A }; struct B { float3 p; const E e[2]; }; } __constant__ B bs[2][3]{};";
        let unit = Unit::of_text("k.cu", text);
        let ask = |ty: &str, paths: &[&str]| {
            let facts = facts_of(&unit, ty, paths)?;
            Some(facts.into_iter().map(|it| (it.offset, it.size, it.align, it.ty)).collect::<Vec<_>>())
        };
        let (vector, short) = (Type::Vector(Number::Float(4), 3), Type::Number(Number::Signed(2)));
        let expected = vec![(0, 16, 4, Type::Other), (0, 12, 4, vector), (12, 4, 2, Type::Other), (12, 2, 2, short)];
        assert_eq!(ask("(anonymous namespace)::B", &["", "p", "e", "e[0]"]), Some(expected.clone()));
        assert_eq!(ask(&probe::element_of("bs"), &[""]).unwrap(), expected[..1]);
        assert_eq!(ask("B", &["", "q"]), None);
    }

    #[test]
    fn narrow_floats_rows_and_pointers_to_pointers_are_told() {
        let text = "struct __nv_bfloat16 {}; struct __nv_bfloat162 {}; struct __nv_fp8x4_e5m2 {};
            __global__ void k(__nv_bfloat16 a, __nv_bfloat162* b, __nv_fp8x4_e5m2* c, const float d[][2][4], const int* const* e) {}";
        let program = compiled(text, &[]).unwrap();
        let pointer = |to, read_only| Kind::Pointer { to, read_only };
        let expected = [
            Kind::Value(Type::Number(Number::BFloat16)),
            pointer(Type::Vector(Number::BFloat16, 2), false),
            pointer(Type::Vector(Number::Float(1), 4), false),
            pointer(Type::Other, true),
            pointer(Type::Address, true),
        ];
        assert_eq!(kinds(&program, "k"), expected);
        let [.., rows, table] = &program.entries[0].parameters[..] else { panic!() };
        assert_eq!(facts_of(&Unit::of_text("k.cu", ""), &rows.target, &[""]).unwrap()[0].size, 32);
        assert_eq!(
            super::super::signature::parameter(&table.target).kind,
            pointer(Type::Number(Number::Signed(4)), true)
        );
    }

    #[test]
    fn a_pointer_among_the_members_is_told_with_what_it_points_to() {
        let unit = Unit::of_text("k.cu", "struct V { const float* __restrict__ a; int* const b; };");
        let facts = facts_of(&unit, "V", &["a", "b"]).unwrap();
        let told: Vec<_> = facts.iter().map(|fact| (fact.ty, fact.spelling.as_str())).collect();
        assert_eq!(told, [(Type::Address, "float const*"), (Type::Address, "int*")]);
    }

    #[test]
    fn a_type_is_made_of_one_primitive_only_if_it_has_nothing_else() {
        let text = "struct Flat { float2 a; float b[2]; }; struct Mixed { float a; int b; }; struct alignas(8) Padded { float a; };
            class Complex { float re, im; public: __device__ Complex(float a, float b = 0) : re(a), im(b) {} };
            struct Counts { unsigned long a; long long b; }; struct Flags { bool a; char b; signed char c[2]; };";
        let is = |ty, element, count| is_made_of(&Unit::of_text("k.cu", text), 90, ty, element, count).unwrap();
        assert!(
            is("Flat", Element::Float, 4) && is("Complex", Element::Float, 2) && is("float[2][3]", Element::Float, 6)
        );
        assert!(is("Counts", Element::Long, 2) && !is("Counts", Element::Double, 2) && !is("Flat", Element::Int, 4));
        assert!(is("Flags", Element::Boolean, 4) && !is("Flags", Element::Short, 2) && !is("Counts", Element::Int, 4));
        assert!(!is("Mixed", Element::Float, 2) && !is("Mixed", Element::Int, 2) && !is("Padded", Element::Float, 2));
    }

    #[test]
    fn a_syntax_error_carries_the_log() {
        let Err(Error::Compile { log, .. }) = compiled("\n__global__ void k() { oops; }", &[]) else { panic!() };
        assert!(log.contains("test.cu(2)") && log.contains("oops"), "{log}");
    }

    #[test]
    fn a_gpu_newer_than_the_compiler_gets_ptx_and_an_older_one_an_explanation() {
        let unit = Unit::of_text("k.cu", "__global__ void k() {}");
        assert!(String::from_utf8(compile(&unit, 990).unwrap().image).unwrap().contains(".entry"));
        assert!(compile(&unit, 20).err().unwrap().to_string().contains("no code for this GPU's sm_20"));
    }

    #[test]
    fn a_real_cubin_is_whole_and_no_part_of_it_is() {
        let cubin = compiled("__global__ void k(int* a) { *a = 1; }", &[]).unwrap().image;
        assert!(super::super::binary::check(&cubin).is_ok());
        assert!((4..cubin.len()).step_by(7).all(|length| super::super::binary::check(&cubin[..length]).is_err()));
    }

    #[test]
    fn fuzzed_contents_of_the_cache_decode_to_no_more_than_they_hold() {
        let program = compiled("__constant__ int c; __global__ void k(const float4* a, int b) {}", &[]).unwrap();
        crate::model::fuzz::bytes(
            &[postcard::to_stdvec(&Compiled { image: vec![1; 9], ..program }).unwrap()],
            |saved| {
                if let Ok(program) = crate::backend::decode::<Compiled>(saved) {
                    assert!(postcard::to_stdvec(&program).unwrap().len() <= saved.len());
                }
            },
        );
    }
}
