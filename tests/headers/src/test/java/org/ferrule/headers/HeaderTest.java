package org.ferrule.headers;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.io.File;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.stream.Stream;
import org.ferrule.cuda.CU;
import org.ferrule.cuda.nvrtc.NVRTC;
import org.ferrule.cuda.runtime.CUDART;
import org.ferrule.headers.Claims.Claim;
import org.ferrule.opencl.CL;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** Holds the Java classes against C programs that are built on the vendors' own headers. */
class HeaderTest {
    private static final String CUDA = "#include <cuda.h>\n#include <cudaGL.h>";
    /** cuda_runtime.h, which some libraries would include, adds only what is for C++. */
    private static final String RUNTIME =
            "#include <cuda_runtime_api.h>\n#include <library_types.h>\n#define __CUDA_RUNTIME_H__\n";

    private static final String OPENCL = """
            #define CL_TARGET_OPENCL_VERSION 300
            #define CL_USE_DEPRECATED_OPENCL_1_0_APIS
            #define CL_ENABLE_BETA_EXTENSIONS
            #include <CL/opencl.h>
            #include <CL/cl_egl.h>
            #include <CL/cl_d3d10.h>
            #include <CL/cl_d3d11.h>
            #include <d3d9.h>
            #define _WIN32
            #include <CL/cl_dx9_media_sharing.h>
            #undef _WIN32""";

    /** What Java leaves out of NVIDIA's headers although they do not mark it as deprecated. */
    private static final String OMITTED = String.join(
            "|",
            // The libraries do not export these.
            "cusparse.(csr2gebsr|gebsr2gebsc)_bufferSizeExt|cusolverDnLogger.*|cublasLtDisableCpuInstructionsSetMask",
            // Only C has a use for descriptors on its stack, for null pointers, and for names that a profiler wraps.
            "cublasLt.*(Init_internal|Opaque_t)|NCCL_COMM_NULL|NCCL_CONFIG_UNDEF_PTR|pnccl.*",
            // The generator has no constants with fractions.
            "CUDNN_LRN_MIN_(K|BETA)|NCCL_UNDEF_FLOAT",
            // Only deprecated functions take these.
            "CUDNN_(ERRQUERY|BN|CONVOLUTION_(FWD|BWD)|OP_TENSOR|TRANSFORM|ATTN|MH_ATTN|SEQDATA)_.*",
            "CUDNN_(NON_)?DETERMINISTIC");

    @TempDir
    Path work;

    @Test
    void openClAgreesAndLacksNothingOfTheCore() throws Exception {
        Claims java = new Claims(CL.class, "opencl.txt");
        List<Headers> headers = headers("OPENCL", OPENCL);
        Set<String> unverified = compare("OpenCL", java, headers);
        assertEquals(List.of(), lacking(java, headers.get(0), "cl.h").names);
        for (String extensions : List.of("cl_ext.h", "cl_gl.h", "cl_egl.h")) {
            lacking(java, headers.get(0), extensions);
        }
        // What is newer than the headers cannot be compared, but it is little.
        assertTrue(unverified.size() < java.claims.size() / 5, unverified::toString);
    }

    @Test
    void cudaAgreesInEveryVersionAndLacksUnderTwoPercent() throws Exception {
        Claims java = new Claims(CU.class, "cuda.txt");
        List<Headers> headers = headers("CUDA", CUDA);
        Set<String> unverified = compare("CUDA", java, headers);
        Lacking lacking = lacking(java, headers.get(0), "cuda.h");
        assertTrue(lacking.names.size() < 0.02 * lacking.of, lacking::toString);
        assertEquals(List.of(), lacking(java, headers.get(0), "cudaGL.h").names);
        // These are in cudaProfiler.h, which NVIDIA's runtime package does not have.
        assertEquals(
                List.of(),
                unverified.stream()
                        .filter(name -> !name.matches("cuProfiler.*|CU_OUT_.*"))
                        .toList());
    }

    @Test
    void nvrtcAgreesAndLacksNothing() throws Exception {
        Claims java = new Claims(NVRTC.class, "nvrtc.txt");
        List<Headers> headers = headers("NVRTC", "#include <nvrtc.h>");
        assertEquals(Set.of(), compare("NVRTC", java, headers));
        assertEquals(List.of(), lacking(java, headers.get(0), "nvrtc.h").names);
    }

    @Test
    void theRuntimeAgreesInEveryVersionAndLacksNothing() throws Exception {
        Claims java = new Claims(CUDART.class, "cudart.txt");
        List<Headers> headers = headers(
                "CUDA", "#include <cuda_runtime_api.h>\n#include <library_types.h>\n#include <cuda_gl_interop.h>");
        // These are in cuda_profiler_api.h, which NVIDIA's runtime package does not have.
        assertEquals(Set.of("cudaProfilerStart", "cudaProfilerStop"), compare("The runtime", java, headers));
        for (String file : List.of("cuda_runtime_api.h", "driver_types.h", "texture_types.h", "cuda_gl_interop.h")) {
            assertEquals(List.of(), lacking(java, headers.get(0), file).names);
        }
    }

    @ParameterizedTest
    @CsvSource({
        "org.ferrule.cuda.cublas.CUBLAS, cublas, cublas_v2.h, cublas_api.h",
        "org.ferrule.cuda.curand.CURAND, curand, curand.h, curand.h",
        "org.ferrule.cuda.cufft.CUFFT, cufft, cufft.h, cufft.h"
    })
    void aMathsLibraryAgreesAndLacksNothing(Class<?> library, String name, String included, String file)
            throws Exception {
        Claims java = new Claims(library, name + ".txt");
        List<Headers> headers = headers("MATHS", RUNTIME + "#include <" + included + ">");
        Set<String> unverified = compare(name, java, headers);
        assertTrue(unverified.size() < 5, unverified::toString);
        // No function takes or returns these two.
        List<String> unused = name.equals("cufft") ? List.of("MAX_CUFFT_ERROR", "MAX_SHIM_RANK") : List.of();
        assertEquals(unused, lacking(java, headers.get(0), file).names);
    }

    @ParameterizedTest
    @CsvSource({
        "cusparse.CUSPARSE, SOLVER, cusparse.h, cusparse.h",
        "cusolver.CUSOLVER, SOLVER, cusolverDn.h, cusolverDn.h cusolver_common.h",
        "cublaslt.CUBLASLT, MATHS, cublasLt.h, cublasLt.h",
        "cudnn.CUDNN, CUDNN, cudnn.h, cudnn_graph.h cudnn_ops.h cudnn_cnn.h cudnn_adv.h",
        "nccl.NCCL, NCCL, nccl.h, nccl.h"
    })
    void aLibraryAgreesAndLacksWhatIsDeprecated(String library, String folders, String included, String files)
            throws Exception {
        String name = library.substring(0, library.indexOf('.'));
        Claims java = new Claims(Class.forName("org.ferrule.cuda." + library), name + ".txt");
        List<Headers> headers =
                headers(folders, RUNTIME + "#define CUDNN_WARN_DEPRECATED\n#include <" + included + ">");
        Set<String> unverified = compare(name, java, headers);
        // cudarc declares a later release than these headers are of.
        assertTrue(unverified.size() < (java.claims.size() + java.functions.size()) / 10, unverified::toString);

        Set<String> deprecated = headers.get(0).deprecated();
        assertEquals(
                List.of(),
                java.functions.keySet().stream().filter(deprecated::contains).toList());
        List<String> lacking = new ArrayList<>();
        for (String file : files.split(" ", -1)) {
            lacking.addAll(lacking(java, headers.get(0), file).names);
        }
        lacking.removeIf(it -> deprecated.contains(it) || it.matches(OMITTED));
        assertEquals(List.of(), lacking);
    }

    @Test
    void oneChangedOffsetIsFound() throws Exception {
        Claims java = new Claims(CU.class, "cuda.txt");
        java.claims.replaceAll(it -> it.expression().equals("offsetof(CUDA_MEMCPY2D, dstPitch)")
                ? new Claim(it.kind(), it.subject(), it.expression(), it.value() + 8, false)
                : it);
        assertEquals(
                List.of(
                        "OFFSET of CUDA_MEMCPY2D.dstPitch is 112 in Java, but 104 in C (offsetof(CUDA_MEMCPY2D, dstPitch))"),
                new Comparison(java, headers("CUDA", CUDA).get(0), false).mismatches);
    }

    private record Lacking(List<String> names, int of) {}

    /** Returns the versions, newest first. */
    private List<Headers> headers(String library, String preamble) throws IOException {
        List<Path> others =
                List.of(folders("CUDA").get(0), folders("CRT").get(0).getParent());
        List<Headers> headers = new ArrayList<>();
        for (Path folder : folders(library)) {
            headers.add(new Headers(folder, preamble, work, others));
        }
        return headers;
    }

    private static List<Path> folders(String library) {
        String variable = "FERRULE_" + library + "_HEADERS";
        String folders = System.getenv(variable);
        assumeTrue(folders != null, variable + " names no headers; ./dev test installs them");
        return Stream.of(folders.split(File.pathSeparator, -1)).map(Path::of).toList();
    }

    /** Fails on any mismatch, and returns what Java has and no version of the headers has. */
    private static Set<String> compare(String title, Claims java, List<Headers> versions) throws IOException {
        Set<String> unverified = new TreeSet<>(java.functions.keySet());
        java.claims.forEach(claim -> unverified.add(claim.subject()));
        List<String> mismatches = new ArrayList<>();
        for (Headers headers : versions) {
            boolean older = headers != versions.get(0);
            Comparison comparison = new Comparison(java, headers, older);
            System.out.println(title + (older ? ", older headers: " : ": ") + comparison);
            mismatches.addAll(comparison.mismatches);
            unverified.removeAll(comparison.shared);
        }
        System.out.println(title + ": " + unverified.size() + " names are in none of these headers: " + unverified);
        assertEquals("", String.join("\n", mismatches));
        return unverified;
    }

    private static Lacking lacking(Claims java, Headers headers, String file) throws IOException {
        List<String> functions = headers.functions().entrySet().stream()
                .filter(function -> function.getValue().file().equals(file))
                .map(function -> function.getKey())
                .toList();
        Set<String> constants = headers.constants(file);
        Set<String> structs = headers.structs(file);
        List<String> names = Stream.of(
                        functions.stream().filter(name -> !java.functions.containsKey(name)),
                        constants.stream().filter(name -> !java.constants.contains(name)),
                        // C defines a struct under a name with a version or a _t, where Java may have the one without.
                        structs.stream()
                                .filter(name -> !java.structs.contains(name)
                                        && !java.structs.contains(name.replaceFirst("_(v\\d|t)$", ""))))
                .flatMap(kind -> kind)
                .toList();
        System.out.printf(
                "%s has %d functions, %d constants and %d structs. Ferrule lacks %d: %s%n",
                file, functions.size(), constants.size(), structs.size(), names.size(), names);
        return new Lacking(names, functions.size() + constants.size() + structs.size());
    }
}
