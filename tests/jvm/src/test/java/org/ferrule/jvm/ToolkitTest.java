package org.ferrule.jvm;

import static org.ferrule.testing.Refusals.assertContains;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.util.List;
import org.ferrule.Device;
import org.ferrule.Grid;
import org.ferrule.cuda.cublas.CUBLAS;
import org.ferrule.cuda.cublaslt.CUBLASLT;
import org.ferrule.cuda.cudnn.CUDNN;
import org.ferrule.cuda.cufft.CUFFT;
import org.ferrule.cuda.curand.CURAND;
import org.ferrule.cuda.cusolver.CUSOLVER;
import org.ferrule.cuda.cusparse.CUSPARSE;
import org.ferrule.cuda.nccl.NCCL;
import org.ferrule.cuda.runtime.CUDART;
import org.ferrule.error.UnavailableException;
import org.ferrule.testing.Jvm;
import org.ferrule.testing.Kernels;
import org.junit.jupiter.api.Test;

/** NVIDIA's libraries are loaded when they are first called, and not before. */
class ToolkitTest {
    static final class CallEach {
        public static void main(String[] args) {
            List<Runnable> calls = List.of(
                    CUDART::cudaGetDeviceCount,
                    CUBLAS::cublasCreate,
                    CURAND::curandGetVersion,
                    CUFFT::cufftGetVersion,
                    CUBLASLT::cublasLtGetVersion,
                    CUSPARSE::cusparseCreate,
                    CUSOLVER::cusolverGetVersion,
                    CUDNN::cudnnGetVersion,
                    NCCL::ncclGetVersion);
            for (Runnable call : calls) {
                try {
                    call.run();
                } catch (UnavailableException e) {
                    System.out.println(e.getMessage());
                }
            }
        }
    }

    static final class RunAKernel {
        public static void main(String[] args) {
            try (Device device = Device.best()) {
                Kernels.common(device).kernel("add").launch(Grid.exactly(1), device.allocate(int[].class, 1), 1);
            }
        }
    }

    @Test
    void aMissingLibraryNamesItsFileAndItsPackage() throws Exception {
        Jvm jvm = Jvm.running(CallEach.class);
        List.of("cudart", "cublas", "curand", "cufft", "cublaslt", "cusparse", "cusolver", "cudnn", "nccl")
                .forEach(it -> jvm.option("-Dferrule." + it + ".library=/no/lib" + it));
        assertContains(
                jvm.output(),
                "The CUDA runtime was not found. Tried:\n  /no/libcudart",
                "/no/libcublas",
                "/no/libcurand",
                "/no/libcufft",
                "nvidia-cuda-runtime",
                "nvidia-cublas",
                "nvidia-curand",
                "nvidia-cufft",
                "nvidia-cusparse",
                "nvidia-cusolver",
                "Install the pip package nvidia-cudnn-cu1",
                "Install the pip package nvidia-nccl-cu1",
                "cuBLASLt was not found. Tried:\n  /no/libcublaslt",
                "FERRULE_CUBLAS_LIBRARY");
    }

    @Test
    void aProgramThatUsesNoneLoadsNoneOfTheirClasses() throws Exception {
        String log = Jvm.running(RunAKernel.class).option("-verbose:class").output();
        assertContains(log, "org.ferrule.Kernel ");
        assertEquals(
                List.of(),
                log.lines()
                        .filter(line -> line.matches(".* org\\.ferrule\\.(internal\\.)?cuda\\..*"))
                        .toList());
    }
}
