package org.ferrule;

import static org.ferrule.Backend.CUDA;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;

import java.lang.reflect.Array;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.stream.IntStream;
import org.ferrule.testing.Kernels;
import org.ferrule.testing.OnEveryDevice;
import org.ferrule.testing.Ways;

/** Each kernel has random parameters, and writes out the bytes that it finds in each of them or behind it. */
@SuppressWarnings({"ArrayRecordComponent", "StatementSwitchToExpressionSwitch"})
class RandomSignatureTest {
    private static final int KERNELS = 12;
    private static final int BYTES_EACH = 128;

    /** A primitive in Java, and in both languages. */
    private record Primitive(Class<?> type, int size, String inC, String vectorName) {}

    private static final List<Primitive> PRIMITIVES = List.of(
            new Primitive(byte.class, 1, "char", "char"),
            new Primitive(short.class, 2, "short", "short"),
            new Primitive(int.class, 4, "unsigned", "uint"),
            new Primitive(long.class, 8, "LONG", "LONG"),
            new Primitive(float.class, 4, "float", "float"));

    /** The statement copies what the parameter {@code $} has to the address {@code @}, where {@code expected} must arrive. */
    private record Case(String declaration, String statement, Object argument, byte[] expected) {}

    private final Random random = new Random(18);
    private final StringBuilder types = new StringBuilder();

    @OnEveryDevice
    void eachValueArrivesWhole(Device device) {
        List<List<Case>> kernels = new ArrayList<>();
        StringBuilder text = new StringBuilder();
        for (int kernel = 0; kernel < KERNELS; kernel++) {
            List<Case> cases = IntStream.range(0, random.nextInt(1, 7))
                    .mapToObj(i -> randomCase(device))
                    .toList();
            kernels.add(cases);
            text.append(source("k" + kernel, cases));
        }
        Program program = Kernels.compile(device, types.toString() + text);
        for (int kernel = 0; kernel < KERNELS; kernel++) {
            List<Case> cases = kernels.get(kernel);
            DeviceArray<byte[]> out = device.allocate(byte[].class, (long) BYTES_EACH * cases.size());
            List<Object> arguments = new ArrayList<>(List.of(out));
            cases.forEach(it -> arguments.add(it.argument));
            List.of(Ways.values())
                    .get(kernel % Ways.values().length)
                    .launch(device, program.kernel("k" + kernel), Grid.exactly(1), arguments.toArray());
            byte[] seen = out.download();
            for (int i = 0; i < cases.size(); i++) {
                Case it = cases.get(i);
                assertArrayEquals(
                        it.expected,
                        Arrays.copyOfRange(seen, BYTES_EACH * i, BYTES_EACH * i + it.expected.length),
                        it.declaration);
            }
        }
    }

    private static String source(String name, List<Case> cases) {
        StringBuilder parameters = new StringBuilder();
        StringBuilder body = new StringBuilder();
        for (int i = 0; i < cases.size(); i++) {
            Case it = cases.get(i);
            parameters.append(", ").append(it.declaration.replace("$", "p" + i));
            body.append(it.statement.replace("$", "p" + i).replace("@", "(out + " + BYTES_EACH * i + ")"))
                    .append('\n');
        }
        return "KERNEL " + name + "(GLOBAL char* out" + parameters + ") {\n" + body + "}\n";
    }

    private static String store(String type, String value) {
        return "*(GLOBAL " + type + "*) @ = " + value + ";";
    }

    private Case randomCase(Device device) {
        boolean onCuda = device.info().backend() == CUDA;
        Primitive primitive = PRIMITIVES.get(random.nextInt(PRIMITIVES.size()));
        int count = 1 << random.nextInt(1, onCuda ? 3 : 5);
        byte[] bytes = new byte[count * primitive.size];
        random.nextBytes(bytes);
        // Any start is allowed, and the elements before it must not be taken for the slice's.
        int start = random.nextInt(3);
        DeviceArray<?> array =
                device.allocate(primitive.type.arrayType(), start + count).slice(start, start + count);
        array.as(byte[].class).upload(bytes);
        String eachElement =
                "for (int i = 0; i < %1$d; i++) ((GLOBAL %2$s*) @)[i] = $[i];".formatted(count, primitive.inC);
        String name = "T" + types.length();
        switch (random.nextInt(onCuda ? 8 : 7)) {
            case 0:
                Object scalar = Array.get(array.download(), 0);
                return new Case(
                        primitive.inC + " $", store(primitive.inC, "$"), scalar, Arrays.copyOf(bytes, primitive.size));
            case 1:
                String vector = primitive.vectorName.replace("LONG", onCuda ? "longlong" : "long") + count;
                return new Case(vector + " $", store(vector, "$"), array.download(), bytes);
            case 2:
                return new Case("GLOBAL const " + primitive.inC + "* $", eachElement, array, bytes);
            case 3:
                types.append("typedef struct { %1$s first; %1$s rest[%2$d]; } %3$s;\n"
                        .formatted(primitive.inC, count - 1, name));
                return new Case(
                        "GLOBAL " + name + "* $",
                        store(name, "*$"),
                        random.nextBoolean() ? array : array.as(byte[].class),
                        bytes);
            case 4:
                types.append("typedef %s %s[%d];\n".formatted(primitive.inC, name, count));
                return new Case("GLOBAL const " + name + "* $", eachElement.replace("$", "$[0]"), array, bytes);
            case 5:
                return new Case(
                        "GLOBAL char* $",
                        "for (int i = 0; i < " + bytes.length + "; i++) @[i] = $[i];",
                        array.untyped(),
                        bytes);
            case 6:
                return new Case(
                        "GLOBAL " + primitive.inC + "* $", store("char", "$ == 0"), DeviceArray.none(), new byte[] {1});
            default:
                return new Case(
                        primitive.inC + "** $",
                        eachElement.replace("$", "$[1]"),
                        List.of(DeviceArray.none(), array),
                        bytes);
        }
    }
}
