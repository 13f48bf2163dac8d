package org.ferrule.cuda;

import static org.ferrule.cuda.CU.*;
import static org.ferrule.cuda.CUmemorytype.*;
import static org.ferrule.testing.Eventually.assertCollected;
import static org.ferrule.testing.Refusals.assertClosed;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;

import java.lang.ref.WeakReference;
import java.util.List;
import org.ferrule.memory.HostBuffer;
import org.ferrule.memory.MemoryStack;
import org.junit.jupiter.api.Test;

/** What a struct's pointers were set to is kept and checked. No call here gets as far as the driver. */
class PointerMemberTest {
    private static final CUfunction KERNEL = new CUfunction(0);

    @Test
    void aPointerKeepsItsTargetReachableAndSetsItsCount() {
        CUlaunchConfig config = CUlaunchConfig.create()
                .attrs(CUlaunchAttribute.create(3).position(1).id(7));
        System.gc();
        assertEquals(
                List.of(2, 2, 7),
                List.of(
                        config.numAttrs(),
                        config.attrs().remaining(),
                        config.attrs().id()));
        assertEquals(7, CUlaunchConfig.create(config.address()).attrs().id());
        assertNull(config.attrs(null).attrs());
        assertEquals(0, config.numAttrs());
    }

    @Test
    void aCountBeyondTheTargetIsRefused() {
        CUlaunchConfig config = CUlaunchConfig.create().attrs(CUlaunchAttribute.create(2));
        int size = CUlaunchAttribute.SIZEOF;
        assertRefused(
                () -> cuLaunchKernelEx(config.numAttrs(3), KERNEL),
                "attrs has " + 2 * size + " bytes",
                "needs " + 3 * size);
        assertRefused(() -> cuLaunchKernelEx(config.numAttrs(-1), KERNEL), "cannot be -1");
    }

    @Test
    void aClosedTargetIsFoundThroughCopiesAndNesting() {
        HostBuffer host = HostBuffer.allocate(4);
        CUDA_MEMCPY3D copy = CUDA_MEMCPY3D.create().dstHost(host);
        CUgraphNodeParams node = CUgraphNodeParams.create().memcpy(it -> it.copyParams(copy));
        host.close();
        assertClosed(() -> cuGraphAddNode(new CUgraph(0), null, node), "HostBuffer of 4 bytes");
        assertClosed(() -> copy.srcHost(host), "HostBuffer");
    }

    @Test
    void aRectangleOrBoxBeyondItsBufferIsRefused() {
        try (HostBuffer host = HostBuffer.allocate(100)) {
            CUDA_MEMCPY2D rectangle = CUDA_MEMCPY2D
                    .create()
                    .srcMemoryType(CU_MEMORYTYPE_HOST)
                    .srcHost(host)
                    .srcXInBytes(5)
                    .srcY(1)
                    .srcPitch(30)
                    .WidthInBytes(6)
                    .Height(3);
            assertRefused(() -> cuMemcpy2D(rectangle), "cuMemcpy2D: srcHost has 100 bytes, but the call needs 101.");
            CUDA_MEMCPY3D box = CUDA_MEMCPY3D
                    .create()
                    .dstMemoryType(CU_MEMORYTYPE_HOST)
                    .dstHost(host)
                    .dstZ(1)
                    .dstPitch(10)
                    .dstHeight(4)
                    .WidthInBytes(8)
                    .Height(3)
                    .Depth(2);
            assertRefused(() -> cuMemcpy3D(box), "dstHost has 100 bytes, but the call needs 108.");
        }
    }

    @Test
    void theStackIsRefusedWhereTheDriverWouldKeepItAndForgetsWhatItPointedTo() {
        HostBuffer target = CUuuid.create().bytes();
        WeakReference<Object> reference = new WeakReference<>(target);
        try (MemoryStack stack = MemoryStack.stackPush()) {
            CUDA_MEMCPY2D copy = CUDA_MEMCPY2D.calloc(stack).srcHost(target).dstHost(stack.malloc(4));
            assertRefused(() -> cuMemcpy2DAsync(copy, null), "dstHost after the call", "MemoryStack");
        }
        target = null;
        assertCollected(reference, "the target");
    }
}
