package org.ferrule;

import static org.junit.jupiter.api.Assertions.assertDoesNotThrow;
import static org.junit.jupiter.api.Assertions.assertEquals;

import java.lang.reflect.Array;
import java.lang.reflect.Constructor;
import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.stream.Collectors;
import org.ferrule.cuda.nvrtc.NVRTC;
import org.ferrule.cuda.nvrtc.nvrtcProgram;
import org.ferrule.error.UnavailableException;
import org.ferrule.internal.layout.Declarations;
import org.ferrule.internal.layout.Layout;
import org.ferrule.internal.layout.Layouts;
import org.ferrule.internal.layout.Place;
import org.ferrule.testing.Kernels;
import org.ferrule.testing.OnEveryDevice;
import org.junit.jupiter.api.Assumptions;
import org.junit.jupiter.api.Test;

/** Each seed makes about 15 records within one, so that one question to the compiler covers them all. */
class RandomRecordTest {
    private static final int SEEDS = Integer.getInteger("tests.seeds", 6);
    private static final int HELD = 8;
    private static final int LENGTH = 3;

    @OnEveryDevice
    void theCompilerAgreesAndAKernelChangesEveryField(Device device) throws Exception {
        for (int seed = 0; seed < SEEDS; seed++) {
            Random random = new Random(seed);
            Class<? extends Record> type =
                    new RandomRecords(random, device.info().supportsDouble()).holding(HELD);
            Record[] records = (Record[]) Array.newInstance(type, LENGTH);
            for (int i = 0; i < LENGTH; i++) {
                records[i] = (Record) value(type, new int[0], random);
            }
            DeviceArray<Record[]> array = device.upload(records);
            // The launch is refused unless the compiler has the same size, alignment, offsets and types.
            device.compile(changing(records[0])).kernel("change").launch(Grid.exactly(LENGTH), array);
            Record[] changed = array.download();
            for (int i = 0; i < LENGTH; i++) {
                Map<String, Object> after = leaves(changed[i]);
                for (Map.Entry<String, Object> before : leaves(records[i]).entrySet()) {
                    assertEquals(next(before.getValue()), after.get(before.getKey()), "seed " + seed + before.getKey());
                }
            }
        }
    }

    /** Where there is no GPU, this still shows NVRTC's side. */
    @Test
    void nvrtcAgrees() throws Exception {
        try {
            NVRTC.nvrtcGetNumSupportedArchs();
        } catch (UnavailableException e) {
            Assumptions.abort("NVRTC is not installed");
        }
        for (int seed = 0; seed < 10 * SEEDS; seed++) {
            Random random = new Random(seed);
            Class<? extends Record> type = new RandomRecords(random, true).holding(HELD);
            String declarations = Declarations.of(List.of(type), Backend.CUDA);
            StringBuilder text = new StringBuilder(declarations);
            Layout layout = Layouts.ofRecord(type, Backend.CUDA);
            String claim = "static_assert(%s == %d, \"seed " + seed + "\");\n";
            text.append(claim.formatted("sizeof(" + layout + ")", layout.size()));
            text.append(claim.formatted("alignof(" + layout + ")", layout.alignment()));
            for (String path : leaves((Record) value(type, new int[0], random)).keySet()) {
                String offset = "(unsigned long long) __INTADDR__(&(*(" + layout + "*) 0)" + path + ")";
                text.append(claim.formatted(
                        offset, Place.of(layout, path.substring(1)).offset()));
            }
            nvrtcProgram program = NVRTC.nvrtcCreateProgram(text.toString(), "claims.cu");
            assertDoesNotThrow(() -> NVRTC.nvrtcCompileProgram(program, "-w"), declarations);
            NVRTC.nvrtcDestroyProgram(program);
        }
    }

    private static Source changing(Record record) throws ReflectiveOperationException {
        String statements = leaves(record).entrySet().stream()
                .map(leaf -> "all[X]" + leaf.getKey() + (leaf.getValue() instanceof Boolean ? " ^= 1;" : " += 1;"))
                .collect(Collectors.joining("\n"));
        String name = record.getClass().getName();
        return Kernels.source("KERNEL change(GLOBAL " + name + "* all) {\n" + statements + "}")
                .declare(record.getClass());
    }

    private static Object value(Class<?> type, int[] lengths, Random random) throws ReflectiveOperationException {
        if (type.isArray()) {
            Object array = Array.newInstance(type.getComponentType(), lengths[0]);
            for (int i = 0; i < lengths[0]; i++) {
                Array.set(
                        array,
                        i,
                        value(type.getComponentType(), Arrays.copyOfRange(lengths, 1, lengths.length), random));
            }
            return array;
        } else if (type.isRecord()) {
            List<Object> values = new ArrayList<>();
            for (RecordComponent component : type.getRecordComponents()) {
                Length length = component.getAnnotation(Length.class);
                values.add(value(component.getType(), length == null ? new int[0] : length.value(), random));
            }
            Constructor<?> canonical = type.getConstructors()[0];
            return canonical.newInstance(values.toArray());
        }
        // Halved, so that adding 1 does not overflow, which C leaves undefined.
        return switch (type.getName()) {
            case "boolean" -> random.nextBoolean();
            case "byte" -> (byte) random.nextInt(-64, 64);
            case "short" -> (short) random.nextInt(-16000, 16000);
            case "char" -> (char) random.nextInt(65000);
            case "int" -> random.nextInt() / 2;
            case "long" -> random.nextLong() / 2;
            case "float" -> random.nextFloat();
            default -> random.nextDouble();
        };
    }

    private static Object next(Object value) {
        return switch (value.getClass().getSimpleName()) {
            case "Boolean" -> !(Boolean) value;
            case "Byte" -> (byte) ((Byte) value + 1);
            case "Short" -> (short) ((Short) value + 1);
            case "Character" -> (char) ((Character) value + 1);
            case "Integer" -> (Integer) value + 1;
            case "Long" -> (Long) value + 1;
            case "Float" -> (Float) value + 1;
            default -> (Double) value + 1;
        };
    }

    /** Returns every primitive by its path in C. */
    private static Map<String, Object> leaves(Record record) throws ReflectiveOperationException {
        Map<String, Object> leaves = new LinkedHashMap<>();
        collect("", record, leaves);
        return leaves;
    }

    private static void collect(String path, Object value, Map<String, Object> leaves)
            throws ReflectiveOperationException {
        if (value instanceof Record) {
            for (RecordComponent component : value.getClass().getRecordComponents()) {
                collect(
                        path + "." + component.getName(),
                        component.getAccessor().invoke(value),
                        leaves);
            }
        } else if (value.getClass().isArray()) {
            for (int i = 0; i < Array.getLength(value); i++) {
                collect(path + "[" + i + "]", Array.get(value, i), leaves);
            }
        } else {
            leaves.put(path, value);
        }
    }
}
