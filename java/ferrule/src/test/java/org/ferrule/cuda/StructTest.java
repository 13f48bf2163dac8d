package org.ferrule.cuda;

import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.ferrule.memory.MemoryStack;
import org.junit.jupiter.api.Test;

/** The expected numbers are those of cuda.h: an enum of four bytes, then a union that holds one unsigned int. */
class StructTest {
    @Test
    void fieldsLandAtTheirOffsets() {
        ByteBuffer bytes =
                ByteBuffer.allocateDirect(16).order(ByteOrder.nativeOrder()).position(4);
        CUexecAffinityParam affinity = new CUexecAffinityParam(bytes).type(3).param_smCount(count -> count.val(132));
        assertEquals(
                List.of(0, 3, 132, 0),
                IntStream.range(0, 4).mapToObj(i -> bytes.getInt(4 * i)).toList());
        assertEquals(
                List.of(8, 4, 0, 4, 4),
                List.of(
                        CUexecAffinityParam.SIZEOF,
                        CUexecAffinityParam.ALIGNOF,
                        CUexecAffinityParam.TYPE,
                        CUexecAffinityParam.PARAM,
                        CUexecAffinityParam.PARAM_SMCOUNT));
        assertEquals(8, affinity.sizeof());
    }

    @Test
    void addressesViewTheSameMemory() {
        try (CUexecAffinityParam affinity = CUexecAffinityParam.calloc()) {
            CUexecAffinityParam.ntype(affinity.address(), 5);
            CUexecAffinityParam.create(affinity.address())
                    .param_smCount(CUexecAffinitySmCount.create().val(6));
            assertEquals(5, affinity.type());
            assertEquals(
                    6, CUexecAffinityParam.nparam_smCount(affinity.address()).val());
            assertEquals(5, CUexecAffinityParam.create().set(affinity).type());
            assertNull(CUexecAffinityParam.createSafe(0));
        }
    }

    @Test
    void aBufferWorksAtItsPositionAndIteratesToItsLimit() {
        try (CUexecAffinityParam.Buffer buffer = CUexecAffinityParam.calloc(4)) {
            buffer.position(1).type(10).position(2).type(20);
            buffer.get(3).type(30);
            assertEquals(buffer.get(0).address() + 16, buffer.address());
            List<Integer> types = new ArrayList<>();
            buffer.position(1).limit(3).forEach(affinity -> types.add(affinity.type()));
            assertEquals(List.of(10, 20), types);
            assertThrows(IndexOutOfBoundsException.class, () -> buffer.get(3));
            assertThrows(
                    IndexOutOfBoundsException.class, () -> buffer.position(3).type());
        }
    }

    @Test
    void aViewThrowsOnceItsMemoryIsClosedOrPopped() {
        CUexecAffinityParam owned = CUexecAffinityParam.malloc();
        CUexecAffinitySmCount nested = owned.param_smCount();
        owned.close();
        assertThrows(IllegalStateException.class, nested::val);
        CUexecAffinityParam.Buffer popped;
        try (MemoryStack stack = MemoryStack.stackPush()) {
            popped = CUexecAffinityParam.calloc(2, stack);
        }
        assertThrows(IllegalStateException.class, popped::type);
    }

    @Test
    void unfitByteBuffersAreRefused() {
        assertRefused(() -> new CUexecAffinityParam(ByteBuffer.allocate(8)), "heap");
        assertRefused(() -> new CUexecAffinityParam(ByteBuffer.allocateDirect(8).asReadOnlyBuffer()), "read-only");
        assertRefused(() -> new CUexecAffinityParam(ByteBuffer.allocateDirect(7)), "7", "8");
        assertRefused(
                () -> new CUexecAffinityParam.Buffer(
                        ByteBuffer.allocateDirect(32).position(1)),
                "aligned to 4");
    }

    @Test
    void constantsKnowTheirNames() {
        assertEquals("CU_SYNC_POLICY_SPIN", CUsynchronizationPolicy.stringFor(2));
        assertEquals("INVALID CUsynchronizationPolicy: 9", CUsynchronizationPolicy.stringFor(9));
    }
}
