package org.ferrule.cuda.nvrtc;

import static org.ferrule.cuda.nvrtc.NVRTC.*;
import static org.ferrule.testing.Eventually.assertCollected;
import static org.ferrule.testing.Refusals.assertContains;
import static org.ferrule.testing.Refusals.assertFails;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;
import static org.junit.jupiter.api.Assertions.assertTrue;
import static org.junit.jupiter.api.Assumptions.assumeTrue;

import java.lang.ref.WeakReference;
import java.nio.charset.StandardCharsets;
import java.util.concurrent.atomic.AtomicInteger;
import org.ferrule.error.DriverException;
import org.ferrule.error.UnavailableException;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;

/** NVRTC needs no GPU. */
class NvrtcTest {
    private static final String SOURCE = "#include \"n.h\"\ntemplate <class T> __global__ void fill(T* x) { *x = N; }";

    private final int[] major = {0};
    private final int[] minor = {0};
    private String architecture;

    @BeforeEach
    void findNvrtc() {
        try {
            nvrtcVersion(major, minor);
        } catch (UnavailableException e) {
            Assumptions.abort("NVRTC is not installed");
        }
        int[] all = nvrtcGetSupportedArchs();
        assertTrue(major[0] >= 12 && all[0] >= 50);
        architecture = "-arch=sm_" + all[0];
    }

    private static nvrtcProgram program() {
        return nvrtcCreateProgram(SOURCE, "fill.cu", new String[] {"#define N 42"}, new String[] {"n.h"});
    }

    @Test
    void aProgramGivesItsCodeAndNames() {
        nvrtcProgram program = program();
        nvrtcAddNameExpression(program, "fill<int>");
        // NVRTC 12.9 warns of the oldest architectures that it supports.
        nvrtcCompileProgram(program, "-arch=sm_80");
        assertEquals("_Z4fillIiEvPT_", nvrtcGetLoweredName(program, "fill<int>"));
        assertContains(nvrtcGetPTX(program), ".entry _Z4fillIiEvPT_", "42");
        assertEquals(nvrtcGetPTXSize(program) - 1, nvrtcGetPTX(program).length());
        assertEquals("ELF", new String(nvrtcGetCUBIN(program), 1, 3, StandardCharsets.US_ASCII));
        assertEquals(0, nvrtcGetLTOIR(program).length);
        assertEquals("", nvrtcGetProgramLog(program));
        nvrtcDestroyProgram(program);
    }

    @Test
    void aFailureGivesItsLog() {
        nvrtcProgram program = nvrtcCreateProgram("__global__ void k() { größe = 1; }", null);
        DriverException failure = assertFails(
                DriverException.class, () -> nvrtcCompileProgram(program), "nvrtcCompileProgram", "größe = 1");
        assertEquals("NVRTC_ERROR_COMPILATION", nvrtcGetErrorString(failure.code()));
        nvrtcDestroyProgram(program);
        assertFails(
                DriverException.class, () -> nvrtcCompileProgram(new nvrtcProgram(0)), "NVRTC_ERROR_INVALID_PROGRAM");
        assertRefused(() -> nvrtcCreateProgram("", null, new String[] {""}, new String[0]), "includeNames has 0");
    }

    @Test
    void aCallbackCancelsAndLastsAsLongAsItsProgram() {
        assumeTrue(major[0] > 12 || minor[0] >= 8, "NVRTC is older than 12.8");
        nvrtcProgram program = program();
        AtomicInteger calls = new AtomicInteger();
        nvrtcFlowCallback cancel = () -> Math.min(1, calls.incrementAndGet());
        WeakReference<Object> reference = new WeakReference<>(cancel);
        nvrtcSetFlowCallback(program, cancel);
        cancel = null;
        System.gc();
        assertFails(DriverException.class, () -> nvrtcCompileProgram(program, architecture), "NVRTC_ERROR_CANCELLED");
        assertTrue(calls.get() > 0);
        assertFalse(nvrtcGetPCHCreateStatus(program));
        nvrtcDestroyProgram(program);
        assertCollected(reference, "the callback");
    }
}
