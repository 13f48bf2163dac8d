package org.ferrule.memory;

import static org.ferrule.testing.Refusals.assertClosed;
import static org.ferrule.testing.Refusals.assertFails;
import static org.junit.jupiter.api.Assertions.assertEquals;

import org.ferrule.testing.Threads;
import org.junit.jupiter.api.Test;

class MemoryStackTest {
    @Test
    void aFrameIsReusedAndCallocZeroesIt() {
        long address;
        try (MemoryStack stack = MemoryStack.stackPush()) {
            HostBuffer buffer = stack.malloc(8);
            buffer.putLong(0, -1);
            address = buffer.address();
        }
        try (MemoryStack stack = MemoryStack.stackPush()) {
            HostBuffer buffer = stack.calloc(8);
            assertEquals(address, buffer.address());
            assertEquals(0, buffer.getLong(0));
            assertEquals(0, stack.malloc(128, 1).address() % 128);
        }
    }

    @Test
    void whatWasTakenThrowsAfterThePopEvenIfItWasLarge() {
        MemoryStack outer = MemoryStack.stackPush();
        HostBuffer large = outer.calloc(1 << 20);
        MemoryStack inner = MemoryStack.stackPush();
        HostBuffer small = inner.malloc(4);
        assertFails(IllegalStateException.class, () -> outer.malloc(4), "another frame");
        Threads.run(1, index -> assertFails(IllegalStateException.class, inner::close, "belongs to the thread"));
        outer.close();
        inner.close();
        assertClosed(() -> small.getInt(0), "HostBuffer");
        assertClosed(() -> large.getInt(0), "HostBuffer");
        assertClosed(() -> inner.malloc(4), "MemoryStack");
    }
}
