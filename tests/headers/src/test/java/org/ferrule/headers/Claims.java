package org.ferrule.headers;

import java.io.IOException;
import java.io.InputStream;
import java.lang.reflect.Field;
import java.lang.reflect.Method;
import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.ferrule.cuda.runtime.CUDART;
import org.ferrule.memory.Struct;
import org.ferrule.testing.CApi;

/** What the Java classes of one library say about C, read from the classes themselves. */
final class Claims {
    enum Kind {
        SIZE,
        ALIGNMENT,
        OFFSET,
        MEMBER_SIZE,
        CONSTANT,
        WIDTH
    }

    /** {@code narrow} is for an int, which holds the bits of an unsigned one too. */
    record Claim(Kind kind, String subject, String expression, long value, boolean narrow) {
        boolean agreesWith(long c) {
            return c == value || (narrow && c == (value & 0xFFFFFFFFL));
        }
    }

    final List<Claim> claims = new ArrayList<>();
    final Set<String> structs = new TreeSet<>();
    final Set<String> constants = new TreeSet<>();
    /** By their symbols. */
    final Map<String, Method> functions = new TreeMap<>();

    /** The symbol that each function had before CUDA 13, or an empty one. */
    final Map<String, String> earlierSymbols = new TreeMap<>();

    /** {@code names} is the generator's list of C's names for each struct class and its members. */
    Claims(Class<?> library, String names) throws IOException, ReflectiveOperationException {
        for (Method method : CApi.functionsOf(library)) {
            functions.put(method.getName().substring(1), method);
        }
        Map<String, List<String>> members = read(names);
        if (library == CUDART.class) {
            read("cudart-before.txt").forEach((name, symbol) -> earlierSymbols.put(name, String.join("", symbol)));
        }
        for (Class<?> type : CApi.classesOf(library)) {
            if (Struct.class.isAssignableFrom(type)) {
                struct(type, members.get(type.getSimpleName()));
            } else {
                constants(type);
            }
        }
    }

    /** Returns a claim for the result and each parameter. A float's width is negative, and a struct goes by address. */
    static List<Claim> widths(Method method, List<String> cTypes) {
        List<Class<?>> types = new ArrayList<>(List.of(method.getReturnType()));
        types.addAll(List.of(method.getParameterTypes()));
        String name = method.getName().substring(1);
        // A struct that C returns is written to a last parameter.
        if (cTypes.get(0).startsWith("struct") && !cTypes.get(0).contains("*")) {
            types.set(0, types.remove(types.size() - 1));
        }
        List<Claim> claims = new ArrayList<>();
        claims.add(new Claim(Kind.WIDTH, name, cTypes.size() - 1 + "", types.size() - 1, false));
        for (int i = 0; i < Math.min(types.size(), cTypes.size()); i++) {
            String value = "(*(__typeof__(" + cTypes.get(i) + ") *) 0)";
            String width = cTypes.get(i).strip().equals("void")
                    ? "0"
                    : "__builtin_classify_type$ == 8 ? -sizeof$ : __builtin_classify_type$ == 12 ? 8 : sizeof$";
            long sign = types.get(i) == float.class || types.get(i) == double.class ? -1 : 1;
            claims.add(new Claim(Kind.WIDTH, name, width.replace("$", value), sign * CApi.sizeOf(types.get(i)), false));
        }
        return claims;
    }

    private void constants(Class<?> type) throws ReflectiveOperationException {
        for (Field field : type.getFields()) {
            Object value = field.get(null);
            Number number = value instanceof Number plain ? plain : CApi.addressOf(value);
            constants.add(field.getName());
            claims.add(new Claim(
                    Kind.CONSTANT, field.getName(), field.getName(), number.longValue(), number instanceof Integer));
        }
    }

    private void struct(Class<?> type, List<String> names) throws ReflectiveOperationException {
        String c = names.get(0);
        structs.add(c);
        claim(Kind.SIZE, c, "sizeof(" + c + ")", CApi.constant(type, "SIZEOF"));
        claim(Kind.ALIGNMENT, c, "_Alignof(" + c + ")", CApi.constant(type, "ALIGNOF"));
        if (names.size() - 1 != type.getFields().length - 2) {
            throw new AssertionError(type + " has other offsets than those of " + names);
        }
        for (String path : names.subList(1, names.size())) {
            String constant = path.replace('.', '_').toUpperCase(Locale.ROOT);
            claim(Kind.OFFSET, c + "." + path, "offsetof(" + c + ", " + path + ")", CApi.constant(type, constant));
            CApi.memberSize(type, constant)
                    .ifPresent(size ->
                            claim(Kind.MEMBER_SIZE, c + "." + path, "sizeof(((" + c + " *) 0)->" + path + ")", size));
        }
    }

    private void claim(Kind kind, String subject, String expression, long value) {
        claims.add(new Claim(kind, subject, expression, value, false));
    }

    private static Map<String, List<String>> read(String resource) throws IOException {
        Map<String, List<String>> members = new TreeMap<>();
        try (InputStream in = Claims.class.getResourceAsStream("/" + resource)) {
            new String(in.readAllBytes(), StandardCharsets.UTF_8)
                    .lines()
                    .map(line -> List.of(line.split(" ")))
                    .forEach(words -> members.put(words.get(0), words.subList(1, words.size())));
        }
        return members;
    }
}
