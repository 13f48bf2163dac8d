package org.ferrule.foreign;

import static java.lang.foreign.MemoryLayout.PathElement.groupElement;
import static java.lang.foreign.MemoryLayout.PathElement.sequenceElement;
import static java.lang.foreign.ValueLayout.JAVA_BYTE;
import static java.lang.foreign.ValueLayout.JAVA_FLOAT;
import static java.lang.foreign.ValueLayout.JAVA_INT;
import static java.lang.foreign.ValueLayout.JAVA_INT_UNALIGNED;
import static org.ferrule.testing.Eventually.assertBecomes;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertInstanceOf;
import static org.junit.jupiter.api.Assertions.assertThrows;

import java.lang.foreign.Arena;
import java.lang.foreign.MemoryLayout;
import java.lang.foreign.MemorySegment;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import org.ferrule.Aligned;
import org.ferrule.Backend;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Float3;
import org.ferrule.Length;
import org.ferrule.Packed;
import org.ferrule.memory.HostBuffer;
import org.ferrule.testing.Kernels;
import org.ferrule.testing.OnEveryDevice;
import org.junit.jupiter.api.Test;

class SegmentsTest {
    record Body(Float3 position, float mass, int id) {}

    @Packed
    @SuppressWarnings("ArrayRecordComponent")
    record Odd(
            byte tag,
            Body body,
            @Length(3) long[] keys,
            @Aligned(4) short last) {}

    @Test
    void aSegmentIsTheBuffersOwnMemoryAndOutlivesItHarmlessly() {
        for (long size : new long[] {64, (2L << 30) + 64}) {
            MemorySegment segment;
            try (HostBuffer buffer = HostBuffer.allocate(size)) {
                segment = Segments.of(buffer.slice(8, size));
                segment.set(JAVA_INT, size - 12, 7);
                assertEquals(size - 8, segment.byteSize());
                assertEquals(7, buffer.getInt(size - 4));
            }
            System.gc();
            segment.set(JAVA_INT, size - 12, 8);
            assertEquals(8, segment.get(JAVA_INT, size - 12));
        }
    }

    @OnEveryDevice
    void everyKindOfSegmentGoesBothWays(Device device) {
        try (Arena confined = Arena.ofConfined();
                Arena shared = Arena.ofShared()) {
            for (MemorySegment whole : List.of(
                    confined.allocate(32),
                    shared.allocate(32),
                    Arena.ofAuto().allocate(32),
                    MemorySegment.ofArray(new int[8]),
                    MemorySegment.ofArray(new byte[32]),
                    MemorySegment.ofArray(new long[4]))) {
                for (int start : new int[] {4, 5}) {
                    MemorySegment segment = whole.fill((byte) 0).asSlice(start, 12);
                    Segments.download(device.upload(new int[] {1, 2, -3}), segment);
                    assertArrayEquals(new int[] {1, 2, -3}, segment.toArray(JAVA_INT_UNALIGNED));
                    assertEquals(0, whole.get(JAVA_BYTE, start - 1) | whole.get(JAVA_BYTE, start + 12));
                    for (MemorySegment source : List.of(segment, segment.asReadOnly())) {
                        DeviceArray<int[]> back = device.allocate(int[].class, 3);
                        Segments.upload(source, back);
                        assertArrayEquals(new int[] {1, 2, -3}, back.download());
                    }
                }
            }
        }
    }

    @OnEveryDevice
    void segmentsThatCannotBeUsedAreRefused(Device device) {
        DeviceArray<int[]> array = device.allocate(int[].class, 2);
        MemorySegment segment;
        try (Arena arena = Arena.ofConfined()) {
            segment = arena.allocate(8);
            assertThrows(IllegalArgumentException.class, () -> Segments.upload(segment.asSlice(4), array));
            assertThrows(IllegalArgumentException.class, () -> Segments.download(array, segment.asReadOnly()));
            var elsewhere = CompletableFuture.runAsync(() -> Segments.upload(segment, array));
            assertInstanceOf(
                    WrongThreadException.class,
                    assertThrows(CompletionException.class, elsewhere::join).getCause());
        }
        assertThrows(IllegalStateException.class, () -> Segments.upload(segment, array));
        array.close();
        assertThrows(
                IllegalStateException.class,
                () -> Segments.upload(Arena.ofAuto().allocate(8), array));
    }

    @Test
    void aSharedArenaCannotBeClosedWhileItsSegmentIsInUse() {
        Arena arena = Arena.ofShared();
        Scopes.hold(arena.allocate(8), () -> assertThrows(IllegalStateException.class, arena::close));
        arena.close();
    }

    @Test
    void layoutsFollowEachBackEnd() {
        MemoryLayout opencl = Segments.layoutOf(Body.class, Backend.OPENCL);
        assertEquals(List.of(32L, 16L), List.of(opencl.byteSize(), opencl.byteOffset(groupElement("mass"))));
        MemoryLayout cuda = Segments.layoutOf(Body.class, Backend.CUDA);
        assertEquals(List.of(20L, 12L), List.of(cuda.byteSize(), cuda.byteOffset(groupElement("mass"))));
        MemoryLayout odd = Segments.layoutOf(Odd.class, Backend.CUDA);
        assertEquals(1 + 20 + 16, odd.byteOffset(groupElement("keys"), sequenceElement(2)));
        assertEquals(List.of(52L, 48L), List.of(odd.byteSize(), odd.byteOffset(groupElement("last"))));
    }

    @OnEveryDevice
    void aLayoutReadsTheRecordsThatWereUploaded(Device device) {
        Body[] bodies = {new Body(new Float3(1, 2, 3), 4, 5), new Body(new Float3(6, 7, 8), 9, 10)};
        try (Arena arena = Arena.ofConfined()) {
            MemoryLayout body = Segments.layoutOf(Body.class, device.info().backend());
            MemorySegment segment = arena.allocate(body, bodies.length);
            Segments.download(device.upload(bodies), segment);
            float mass = segment.get(JAVA_FLOAT, body.byteSize() + body.byteOffset(groupElement("mass")));
            assertEquals(9, mass);
        }
    }

    @OnEveryDevice
    void anArenaCannotBeClosedWhileItsBufferIsDownloadedInto(Device device) throws Exception {
        DeviceArray<int[]> array = device.allocate(int[].class, 1 << 20);
        Kernels.slowCopy(Kernels.common(device), device.queue(), device.upload(new int[] {42}), array);
        Arena arena = Arena.ofShared();
        ByteBuffer target = arena.allocate(array.byteSize()).asByteBuffer().order(ByteOrder.nativeOrder());
        Thread download = Thread.ofPlatform().start(() -> array.download(target));
        assertBecomes(() -> download.getState() == Thread.State.TIMED_WAITING, "it waits");
        assertThrows(IllegalStateException.class, arena::close);
        download.join();
        assertEquals(42, target.getInt(0));
        arena.close();
        assertThrows(IllegalStateException.class, () -> array.download(target));
    }
}
