package org.ferrule;

import static org.ferrule.testing.Refusals.assertClosed;
import static org.ferrule.testing.Refusals.assertFails;
import static org.ferrule.testing.Refusals.assertRefused;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertFalse;

import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import org.ferrule.testing.Drivers;
import org.ferrule.testing.Kernels;
import org.ferrule.testing.OnEveryDevice;
import org.junit.jupiter.api.Test;

@SuppressWarnings("ArrayRecordComponent")
class RecordTest {
    private static final Grid ONE = Grid.exactly(1);
    private static final String BODY = """
            typedef struct { float3 position; float mass; int id; } Body;
            KERNEL weigh(GLOBAL Body* bodies, Body extra, float2 more) {
                bodies[X].position.z += extra.position.z + more.y;
                bodies[X].mass += extra.mass;
                bodies[X].id = sizeof(Body) + extra.id;
            }""";

    record Body(Float3 position, float mass, int id) {}

    record Swapped(Float3 position, int id, float mass) {}

    record Missing(Float3 position, float mass) {}

    record Retyped(Float3 position, int mass, int id) {}

    record Misnamed(Float3 position, float weight, int id) {}

    record Plain(byte tag, int count) {}

    @Packed
    record Tight(byte tag, int count) {}

    record Far(byte tag, @Aligned(64) int count) {}

    @Aligned(64)
    record Wide(byte tag, int count) {}

    record Table(boolean on, @Length({2, 2}) short[][] cells, Plain last) {}

    interface Elsewhere {
        record Twin(int value) {}
    }

    @OnEveryDevice
    void aRecordIsRightInArraysAndByValue(Device device) {
        int size = device.info().backend() == Backend.CUDA ? 20 : 32;
        DeviceArray<Body[]> bodies = device.upload(new Body[] {body(1), body(2)});
        assertEquals(2L * size, bodies.byteSize());
        Kernels.compile(device, BODY).kernel("weigh").launch(Grid.exactly(2), bodies, body(100), new Float2(0, 0.5f));
        assertArrayEquals(
                new Body[] {
                    new Body(new Float3(1, 1, 101.5f), 101, size + 100),
                    new Body(new Float3(2, 2, 102.5f), 102, size + 100)
                },
                bodies.download());
    }

    @OnEveryDevice
    void aWrongRecordIsRefusedByItsField(Device device) {
        Kernel weigh = Kernels.compile(device, BODY).kernel("weigh");
        Float2 more = new Float2(0, 0);
        BiConsumer<Class<?>, String> refused = (type, words) -> assertRefused(
                () -> weigh.launch(ONE, device.allocate(type, 1), body(1), more),
                words,
                "struct Body on " + device.info().id());
        int at = device.info().backend() == Backend.CUDA ? 12 : 16;
        refused.accept(Swapped[].class, "Swapped.id is at byte " + at + " in Java and at byte " + (at + 4));
        refused.accept(Missing[].class, "Missing lacks the field id");
        refused.accept(Retyped[].class, "Retyped.mass is int in Java and float");
        refused.accept(Misnamed[].class, "Misnamed.weight is not in");
        DeviceArray<Body[]> bodies = device.upload(new Body[] {body(1)});
        assertRefused(() -> weigh.launch(ONE, bodies, new Retyped(new Float3(0, 0, 0), 0, 0), more), "Retyped.mass");
        assertRefused(() -> weigh.launch(ONE, bodies, body(1), new Int2(0, 0)), "argument 3 is a Int2", "float2");
        assertRefused(() -> weigh.launch(ONE, body(1), body(1), more), "argument 1 is a Body");
        assertRefused(() -> weigh.launch(ONE, bodies, bodies, more), "argument 2 is a DeviceArray of Body[]");
        assertRefused(() -> weigh.launch(ONE, bodies, body(1), more, more), "takes 3 arguments, but got 4");
        assertArrayEquals(new Body[] {body(1)}, bodies.download());
    }

    @OnEveryDevice
    void packedAndAlignedMustBeOnBothSides(Device device) {
        Program program = Kernels.compile(device, """
                struct __attribute__((packed)) A { char tag; int count; };
                struct B { char tag; int count __attribute__((aligned(64))); };
                struct __attribute__((aligned(64))) C { char tag; int count; };
                KERNEL tight(GLOBAL struct A* all) { all[1].count = 7; }
                KERNEL distant(GLOBAL struct B* all) { all[1].count = 7; }
                KERNEL wide(GLOBAL struct C* all) { all[1].count = 7; }""");
        DeviceArray<Plain[]> plain = device.allocate(Plain[].class, 2);
        assertRefused(
                () -> program.kernel("tight").launch(ONE, plain), "Plain.count is at byte 4 in Java and at byte 1");
        assertRefused(
                () -> program.kernel("distant").launch(ONE, plain), "Plain.count is at byte 4 in Java and at byte 64");
        assertRefused(() -> program.kernel("wide").launch(ONE, plain), "Plain has 8 bytes in Java and 64");
        assertEquals(7, run(program.kernel("tight"), device.allocate(Tight[].class, 2))[1].count());
        assertEquals(7, run(program.kernel("distant"), device.allocate(Far[].class, 2))[1].count());
        assertEquals(7, run(program.kernel("wide"), device.allocate(Wide[].class, 2))[1].count());
    }

    @OnEveryDevice
    void aPackedRecordByValueIsRightOrRefusedWithTheReason(Device device) {
        Kernel sum = device.compile(Kernels.source("KERNEL sum(GLOBAL int* out, Tight t) { *out = t.tag + t.count; }")
                        .declare(Tight.class))
                .kernel("sum");
        DeviceArray<int[]> out = device.allocate(int[].class, 1);
        Tight value = new Tight((byte) 3, 70_000);
        if (Drivers.isMesa(device)) {
            assertRefused(() -> sum.launch(ONE, out, value), "Tight is packed", "Pass it in a DeviceArray");
        } else {
            sum.launch(ONE, out, value);
            assertArrayEquals(new int[] {70_003}, out.download());
        }
    }

    @OnEveryDevice
    void vectorsOfThreeAndLocalRecordsPass(Device device) {
        String text = device.info().backend() == Backend.CUDA
                ? "KERNEL swap(float3* all) { extern __shared__ Body held[]; held[X].position = all[X]; __syncthreads();"
                : "KERNEL swap(local Body* held, global float3* all) { held[X].position = all[X]; barrier(CLK_LOCAL_MEM_FENCE);";
        DeviceArray<Float3[]> all = device.upload(new Float3[] {new Float3(1, 2, 3), new Float3(4, 5, 6)});
        device.compile(Kernels.source(text + "all[X] = held[1 - X].position; }").declare(Body.class))
                .kernel("swap")
                .launch(Grid.exactly(2).inGroupsOf(2), LocalMemory.of(Body[].class, 2), all);
        assertArrayEquals(new Float3[] {new Float3(4, 5, 6), new Float3(1, 2, 3)}, all.download());
    }

    @OnEveryDevice
    void arraysOfRecordsAreSlicedFilledAndCopied(Device device) {
        DeviceArray<Body[]> bodies = device.allocate(Body[].class, 7);
        bodies.slice(1, 6).fill(body(3));
        bodies.upload(new Body[] {body(8), body(9)}, 1, 2, 1);
        DeviceArray<Body[]> copy = device.allocate(Body[].class, 7);
        bodies.copyTo(copy);
        assertArrayEquals(
                IntStream.of(0, 3, 9, 3, 3, 3, 0).mapToObj(RecordTest::body).toArray(), copy.download());
        assertRefused(() -> bodies.fill(1f), "Body[7]", "java.lang.Float");
        assertEquals(0, device.upload(new Body[0]).download().length);
    }

    @OnEveryDevice
    void aBadElementChangesNothing(Device device) {
        Plain last = new Plain((byte) 1, 2);
        Table good = new Table(true, new short[][] {{1, 2}, {3, 4}}, last);
        DeviceArray<Table[]> tables = device.allocate(Table[].class, 2);
        assertFails(NullPointerException.class, () -> tables.upload(new Table[] {good, null}), "Element 1");
        assertFails(
                NullPointerException.class,
                () -> tables.fill(new Table(true, good.cells(), null)),
                "Table.last is null");
        assertRefused(
                () -> tables.upload(new Table[] {good, new Table(true, new short[2][3], last)}),
                "Table.cells has 3 elements, but its @Length is 2");
        assertFalse(tables.download()[0].on());
    }

    @Test
    void whatCannotBeAStructIsNamed() {
        record Named(String name) {}
        record Open(int[] values) {}
        record Node(int value, Node next) {}
        record Odd(@Aligned(24) int value) {}
        record Empty() {}
        record Huge(@Length({1 << 16, 1 << 16}) int[][] values) {}
        record Twin(Elsewhere.Twin other) {}
        Source source = Source.of("");
        assertRefused(() -> source.declare(Named.class), "Named.name is a java.lang.String");
        assertRefused(() -> source.declare(Open.class), "Open.values", "@Length");
        assertRefused(() -> source.declare(Node.class), "Node.next", "would hold itself");
        assertRefused(() -> source.declare(Odd.class), "Odd.value has @Aligned(24)");
        assertRefused(() -> source.declare(Empty.class), "Empty is no struct");
        assertRefused(() -> source.declare(Huge.class), "Huge would have 2 GiB");
        assertRefused(() -> source.declare(Twin.class), "would both be the struct Twin");
    }

    @OnEveryDevice
    void aBufferOfRecordsIsReachedByField(Device device) {
        Backend backend = device.info().backend();
        DeviceArray<Table[]> tables = device.allocate(Table[].class, 3);
        RecordBuffer<Table> buffer = RecordBuffer.allocate(Table.class, backend, 3);
        RecordBuffer.Field cell = buffer.field("cells[1][0]");
        cell.setShort(2, (short) 5);
        buffer.field("on").setBoolean(2, true);
        tables.upload(buffer);
        device.compile(Kernels.source("KERNEL sum(GLOBAL Table* t) { t[2].last.count = t[2].cells[1][0] + t[2].on; }")
                        .declare(Table.class))
                .kernel("sum")
                .launch(ONE, tables);
        tables.download(buffer);
        assertEquals(6, buffer.field("last.count").getInt(2));
        buffer.set(0, buffer.get(2));
        assertEquals(5, cell.getShort(0));
        assertRefused(() -> cell.getInt(0), "Table.cells[1][0] has the type short, not int");
        assertRefused(() -> buffer.field("cells[2][0]"), "has 2 elements");
        assertRefused(() -> buffer.field("last"), "has the fields [tag, count]");
        assertRefused(() -> device.allocate(Body[].class, 3).upload(buffer), "RecordBuffer Table[3]");
        assertFails(IndexOutOfBoundsException.class, () -> cell.getShort(3));
        buffer.close();
        assertClosed(() -> cell.getShort(0), "HostBuffer");
    }

    private static Body body(int value) {
        return new Body(new Float3(value, value, value), value, value);
    }

    private static <A> A run(Kernel kernel, DeviceArray<A> array) {
        kernel.launch(ONE, array);
        return array.download();
    }
}
