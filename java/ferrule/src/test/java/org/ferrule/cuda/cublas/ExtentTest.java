package org.ferrule.cuda.cublas;

import static org.ferrule.Backend.CUDA;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.lang.reflect.InvocationTargetException;
import java.lang.reflect.Method;
import java.lang.reflect.ParameterizedType;
import java.lang.reflect.Type;
import java.lang.reflect.WildcardType;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.TreeMap;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.ferrule.Device;
import org.ferrule.DeviceArray;
import org.ferrule.Double2;
import org.ferrule.Float2;
import org.ferrule.testing.OnEveryDevice;
import org.objectweb.asm.ClassReader;
import org.objectweb.asm.ClassVisitor;
import org.objectweb.asm.Label;
import org.objectweb.asm.MethodVisitor;
import org.objectweb.asm.Opcodes;

/**
 * Calls each typed method with the shortest arrays that it accepts, and NaN behind each. If cuBLAS reaches further than
 * Ferrule checks, a NaN is overwritten or shows in a result.
 */
class ExtentTest {
    private static final Pattern TOO_SHORT =
            Pattern.compile(": (\\w+)\\S* has \\d+ elements, but the call reaches (\\d+)");
    private static final int GUARD = 256;

    private record Guarded(String name, DeviceArray<?> whole, DeviceArray<?> used) {}

    private final Random random = new Random(1);
    private final List<Guarded> arrays = new ArrayList<>();

    @OnEveryDevice(CUDA)
    void noCallReachesBeyondWhatWasChecked(Device device) throws Exception {
        CublasHandle blas = CublasHandle.on(device.queue());
        Map<String, List<String>> names = parameterNames();
        List<String> problems = new ArrayList<>();
        int called = 0;
        for (Method method : CublasHandle.class.getDeclaredMethods()) {
            String signature = method.getName() + org.objectweb.asm.Type.getMethodDescriptor(method);
            if (signature.contains("DeviceArray") || signature.contains("List")) {
                for (int shape = 0; shape < 4 && !method.getName().endsWith("Ex"); shape++) {
                    call(device, blas, method, names.get(signature), shape, problems);
                    called++;
                }
            }
        }
        assertEquals(List.of(), problems);
        assertTrue(called > 1000, "Only " + called);
    }

    private void call(
            Device device, CublasHandle blas, Method method, List<String> names, int shape, List<String> problems)
            throws ReflectiveOperationException {
        Map<String, Integer> lengths = new HashMap<>();
        while (true) {
            Object[] arguments = IntStream.range(0, method.getParameterCount())
                    .mapToObj(i -> argument(
                            device, method, names.get(i), method.getGenericParameterTypes()[i], shape, lengths))
                    .toArray();
            try {
                String result = String.valueOf(method.invoke(blas, arguments));
                arrays.stream()
                        .filter(array -> !isIntact(array) || result.contains("NaN"))
                        .forEach(array -> problems.add(method.getName() + " " + array.name + " " + shape));
                return;
            } catch (InvocationTargetException e) {
                Matcher refusal = TOO_SHORT.matcher(String.valueOf(e.getCause().getMessage()));
                if (!refusal.find()) {
                    problems.add(e.getCause() + " " + shape);
                    return;
                }
                lengths.put(refusal.group(1), Integer.parseInt(refusal.group(2)));
            } finally {
                arrays.forEach(array -> array.whole.close());
                arrays.clear();
            }
        }
    }

    /** A shape's low bit transposes and changes sides, and its high bit turns the order of the sizes round. */
    private Object argument(
            Device device, Method method, String name, Type type, int shape, Map<String, Integer> lengths) {
        if (type instanceof ParameterizedType generic) {
            Type inner = generic.getActualTypeArguments()[0];
            if (inner instanceof WildcardType each) {
                return IntStream.range(0, 2)
                        .mapToObj(i -> argument(device, method, name, each.getUpperBounds()[0], shape, lengths))
                        .toList();
            }
            return guarded(device, name, (Class<?>) inner, lengths.getOrDefault(name, 0));
        }
        int variant = method.getName().contains("gels") ? 0 : shape;
        int transposed = method.getName().matches(".her.*") ? cublasOperation_t.CUBLAS_OP_C : 1;
        int number = switch (name.replaceFirst("^(trans|ld|inc|stride|batch).*", "$1")) {
            case "trans" -> variant % 2 * transposed;
            case "side", "mode" -> variant % 2;
            case "uplo", "diag" -> 0;
            case "m" -> variant < 2 ? 7 : 3;
            case "n" -> 5;
            case "k" -> variant < 2 ? 3 : 7;
            case "kl" -> 1;
            case "ld" -> 11;
            case "stride" -> 128;
            default -> 2;
        };
        return Map.<Type, Object>of(
                        int.class,
                        number,
                        long.class,
                        (long) number,
                        float.class,
                        0.5f,
                        double.class,
                        0.5,
                        Float2.class,
                        new Float2(1, 2),
                        Double2.class,
                        new Double2(1, 2),
                        float[].class,
                        new float[] {-1, 1, 2, 3, 4},
                        double[].class,
                        new double[] {-1, 1, 2, 3, 4})
                .get(type);
    }

    private <A> DeviceArray<A> guarded(Device device, String name, Class<A> type, int length) {
        DeviceArray<A> whole = device.allocateUninitialized(type, length + GUARD);
        DeviceArray<A> used = whole.slice(0, length);
        whole.as(byte[].class).fill((byte) -1);
        ByteBuffer values = ByteBuffer.allocate((int) used.byteSize()).order(ByteOrder.nativeOrder());
        while (values.hasRemaining()) {
            if (isWide(whole)) {
                values.putDouble(1 + random.nextDouble());
            } else {
                values.putInt(isInteger(whole) ? 1 : Float.floatToIntBits(1 + random.nextFloat()));
            }
        }
        used.upload(values.clear());
        arrays.add(new Guarded(name, whole, used));
        return used;
    }

    private static boolean isIntact(Guarded array) {
        ByteBuffer all =
                ByteBuffer.wrap(array.whole.as(byte[].class).download()).order(ByteOrder.nativeOrder());
        boolean intact = true;
        while (all.position() < array.used.byteSize()) {
            intact &= !Double.isNaN(isWide(array.whole) ? all.getDouble() : all.getFloat()) || isInteger(array.whole);
        }
        while (all.hasRemaining()) {
            intact &= all.get() == -1;
        }
        return intact;
    }

    private static boolean isWide(DeviceArray<?> array) {
        return array.type() == double[].class || array.type() == Double2[].class;
    }

    private static boolean isInteger(DeviceArray<?> array) {
        return array.type() == int[].class || array.type() == long[].class;
    }

    /** By each method's name and descriptor. Its local variables follow. */
    private static Map<String, List<String>> parameterNames() throws IOException {
        Map<String, Map<Integer, String>> slots = new HashMap<>();
        ClassVisitor methods = new ClassVisitor(Opcodes.ASM9) {
            @Override
            public MethodVisitor visitMethod(int access, String method, String type, String generic, String[] thrown) {
                Map<Integer, String> own = slots.computeIfAbsent(method + type, key -> new TreeMap<>());
                return new MethodVisitor(api) {
                    @Override
                    public void visitLocalVariable(
                            String name, String of, String full, Label from, Label to, int slot) {
                        own.put(slot, name);
                    }
                };
            }
        };
        new ClassReader(CublasHandle.class.getName()).accept(methods, 0);
        Map<String, List<String>> names = new HashMap<>();
        slots.forEach(
                (method, own) -> names.put(method, own.values().stream().skip(1).toList()));
        return names;
    }
}
