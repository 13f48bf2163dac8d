package org.ferrule.generated;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.function.Consumer;
import org.ferrule.memory.HostBuffer;
import org.ferrule.memory.Struct;
import org.ferrule.memory.StructBuffer;
import org.ferrule.testing.CApi;
import org.junit.jupiter.api.Test;

/** The offsets and sizes that this goes by are those that tests/headers holds against C. */
class EveryStructTest {
    /** No byte is 0, and as a float or a double it is an ordinary number. */
    private static final long PATTERN = 0x4847464544434241L;

    private int writes;

    @Test
    void eachMemberLandsAtItsOffsetAndNowhereElse() throws Exception {
        List<Class<?>> structs = CApi.allClasses().stream().filter(Struct.class::isAssignableFrom).toList();
        for (Class<?> struct : structs) {
            for (Field offset : struct.getFields()) {
                long size = CApi.memberSize(struct, offset.getName()).orElse(0);
                if (size > 0 && !offset.getName().matches("SIZEOF|ALIGNOF")) {
                    int before = writes;
                    member(struct, offset, (int) size);
                    assertTrue(writes >= before + 3, offset + " lacks a setter");
                }
            }
        }
        assertTrue(structs.size() > 100 && writes > 1500, structs.size() + " structs, " + writes + " writes");
    }

    /** Each write goes to the middle one of three structs. */
    private void member(Class<?> struct, Field offset, int size) throws ReflectiveOperationException {
        int sizeof = CApi.constant(struct, "SIZEOF");
        for (String way : List.of("struct", "buffer", "static")) {
            Class<?> owner = way.equals("buffer") ? struct.getClasses()[0] : struct;
            for (Method setter : way.equals("static") ? staticSetters(struct, offset) : setters(owner, offset)) {
                try (StructBuffer<?, ?> three = (StructBuffer<?, ?>) struct.getMethod("calloc", int.class).invoke(null, 3)) {
                    HostBuffer memory = HostBuffer.at(three.address(), 3L * sizeof);
                    Object target = way.equals("buffer") ? three.position(1) : three.get(1);
                    List<Object> place = new ArrayList<>(way.equals("static") ? List.of(three.get(1).address()) : List.of());
                    Class<?> type = setter.getParameterTypes()[setter.getParameterCount() - 1];
                    boolean indexed = setter.getParameterCount() == place.size() + 2;
                    int width = indexed ? CApi.sizeOf(type) : size;
                    if (indexed) {
                        place.add(size / width - 1);
                    }
                    byte[] expected = new byte[3 * sizeof];
                    Object value = value(type, ByteBuffer.wrap(expected, sizeof + offset.getInt(null) + size - width, width));
                    List<Object> arguments = new ArrayList<>(place);
                    arguments.add(value);
                    setter.invoke(target, arguments.toArray());

                    byte[] actual = new byte[expected.length];
                    memory.get(0, actual);
                    assertArrayEquals(expected, actual, setter::toString);
                    Method getter = owner.getMethod(setter.getName(), Arrays.copyOf(setter.getParameterTypes(), place.size()));
                    if (getter.getReturnType() == type && !(value instanceof Struct)) {
                        assertEquals(value, getter.invoke(target, place.toArray()), getter::toString);
                    }
                    writes++;
                }
            }
        }
    }

    /** Those that take a buffer or a callback also set other members, and have tests of their own. */
    private static List<Method> setters(Class<?> owner, Field offset) {
        List<Method> all = CApi.accessors(owner, offset.getName());
        boolean isPointer = all.stream().anyMatch(it -> Arrays.equals(it.getParameterTypes(), new Class<?>[] {long.class}));
        return all.stream()
                .filter(it -> it.getReturnType() == owner && it.getParameterCount() > 0)
                .filter(it -> it.getParameterTypes()[0] != Consumer.class)
                .filter(it -> !isPointer || it.getParameterTypes()[0] == long.class)
                .toList();
    }

    private static List<Method> staticSetters(Class<?> struct, Field offset) {
        return Arrays.stream(struct.getDeclaredMethods())
                .filter(it -> it.getReturnType() == void.class)
                .filter(it -> it.getName().matches("(?i)n" + offset.getName() + "_?"))
                .toList();
    }

    /** Returns a value of a type, and writes its bytes. */
    private static Object value(Class<?> type, ByteBuffer bytes) throws ReflectiveOperationException {
        ByteBuffer pattern = ByteBuffer.allocate(Long.BYTES).order(ByteOrder.LITTLE_ENDIAN).putLong(0, PATTERN);
        if (type.isRecord()) {
            return type.getConstructors()[0].newInstance(value(type.getRecordComponents()[0].getType(), bytes));
        } else if (type.isPrimitive()) {
            bytes.put(pattern.array(), 0, CApi.sizeOf(type));
            return switch (type.getName()) {
                case "byte" -> (Object) pattern.get(0);
                case "short" -> (Object) pattern.getShort(0);
                case "int" -> (Object) pattern.getInt(0);
                case "float" -> (Object) pattern.getFloat(0);
                case "double" -> (Object) pattern.getDouble(0);
                default -> (Object) PATTERN;
            };
        }
        Struct<?> nested = (Struct<?>) type.getMethod("create").invoke(null);
        byte[] filling = new byte[nested.sizeof()];
        Arrays.fill(filling, (byte) 0x5a);
        HostBuffer.at(nested.address(), filling.length).put(0, filling);
        bytes.put(filling);
        return nested;
    }
}
