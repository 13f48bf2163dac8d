package org.ferrule.parallel;

import java.util.ArrayList;
import java.util.List;
import java.util.Random;
import java.util.function.Supplier;

/**
 * Writes the source of a class with random methods, which implements {@link DifferentialTest.Subject}. Every loop ends after a few
 * rounds, and every operation is one for which a kernel must give the JVM's bits.
 */
final class RandomMethods {
    private record Variable(String type, String name, boolean isAssignable) {}

    private static final String SUPPORT = """
                static final boolean TRACES = false;
                static boolean sawSubnormal;
                static final int[] TABLE = {3, -1, 4, Integer.MIN_VALUE, 5, 9, Integer.MAX_VALUE, 0};
                static final Pair FIXED = new Pair(7, 0.25f);

                enum Mode {
                    UP(1) { int apply(int x) { return x + step; } }, DOWN(-3), FLAT(0);
                    final int step;
                    Mode(int step) { this.step = step; }
                    int apply(int x) { return x * step; }
                }

                record Pair(int key, float weight) {
                    Pair { key |= 1; }
                    Pair plus(Pair other) { return new Pair(key + other.key, seen(weight + other.weight)); }
                }

                record Nest(Pair pair, long count) {}

                static int twice(java.util.function.IntUnaryOperator f, int x) { return f.applyAsInt(f.applyAsInt(x)); }

                static float seen(float x) {
                    if (TRACES) sawSubnormal |= x != 0 && Math.abs(x) <= Float.MIN_NORMAL;
                    return x;
                }

                public boolean takeSubnormal() { boolean saw = sawSubnormal; sawSubnormal = false; return saw; }
            """;

    private final Random random;
    private final boolean hasDouble;
    private final List<String> numbers;
    private final StringBuilder out = new StringBuilder();

    private final List<Variable> scope = new ArrayList<>();
    private final List<String> loops = new ArrayList<>();
    private final List<String> blocks = new ArrayList<>();
    /** The type and name of each helper that the present method may call. */
    private final List<Variable> helpers = new ArrayList<>();

    private String resultType = "long";
    private int names;

    private RandomMethods(long seed, boolean hasDouble) {
        this.random = new Random(seed);
        this.hasDouble = hasDouble;
        this.numbers =
                hasDouble ? List.of("int", "int", "long", "float", "double") : List.of("int", "int", "long", "float");
    }

    /** The class is called {@code Generated}. */
    static String source(long seed, int methods, boolean hasDouble) {
        RandomMethods writer = new RandomMethods(seed, hasDouble);
        StringBuilder out = writer.out;
        out.append(
                "import org.ferrule.parallel.DifferentialTest.*;\npublic final class Generated implements Subject {\n");
        out.append(SUPPORT);
        out.append(
                "public void run(int method, Input input, int[] data, long[] row) {\nseen(input.f());\nseen(input.g());\nswitch (method) {\n");
        for (int i = 0; i < methods; i++) {
            out.append("case %d -> row[0] = m%d(input.a(), input.b(), input.c(), input.f(), input.g(), data, row);\n"
                    .formatted(i, i));
        }
        out.append("}\n}\n");
        for (int i = 0; i < methods; i++) {
            writer.helpers.clear();
            while (writer.random.nextInt(4) == 0 && writer.helpers.size() < 2) {
                Variable helper = new Variable(writer.pick(writer.numbers), writer.fresh("helper"), false);
                writer.method(helper.type, helper.name, 1);
                writer.helpers.add(helper);
            }
            writer.method("long", "m" + i, 3);
        }
        return out.append("}\n").toString();
    }

    private void method(String type, String name, int statements) {
        resultType = type;
        scope.clear();
        for (String parameter : List.of("int a", "int b", "long c", "float f", "float g")) {
            scope.add(new Variable(parameter.split(" ", -1)[0], parameter.split(" ", -1)[1], false));
        }
        line("static %s %s(int a, int b, long c, float f, float g, int[] data, long[] row) {", type, name);
        declare("int");
        declare(pick(numbers));
        for (int i = 0; i < statements; i++) {
            statement(random.nextInt(6) == 0 ? 3 : statements == 1 ? 1 : 2);
        }
        StringBuilder hash = new StringBuilder("0L");
        scope.stream()
                .filter(it -> it.isAssignable)
                .forEach(it -> hash.insert(0, "(").append(") * 31 + ").append(bits(it)));
        line("return %s;", type.equals("long") ? hash : expression(type, 2));
        line("}");
    }

    private static String bits(Variable it) {
        return switch (it.type) {
            case "float" -> "Float.floatToIntBits(" + it.name + ")";
            case "double" -> "Double.doubleToLongBits(" + it.name + ")";
            case "boolean" -> "(" + it.name + " ? 1 : 2)";
            case "Pair" -> "java.util.Objects.hashCode(" + it.name + ")";
            case "Mode" -> it.name + ".ordinal()";
            case "int[]" -> it.name + "[0] + " + it.name + "[2]";
            default -> it.name;
        };
    }

    private void statement(int depth) {
        switch (random.nextInt(depth == 0 ? 9 : 17)) {
            case 0, 1 ->
                declare(
                        random.nextBoolean()
                                ? pick(numbers)
                                : pick("boolean", "Pair", "Mode", "int[]", "byte", "char", "short"));
            case 2, 3, 4, 5 -> assign();
            case 6 -> line("row[%s] %s %s;", index(8), pick("=", "+=", "^="), expression("long", 2));
            case 7, 8 -> line("if (%s) %s;", expression("boolean", 2), jump());
            case 9, 10, 11 -> {
                line("if (%s) {", expression("boolean", 2));
                body(depth);
                while (random.nextInt(5) == 0) {
                    line("} else if (%s) {", expression("boolean", 2));
                    body(depth);
                }
                if (random.nextBoolean()) {
                    line("} else {");
                    body(depth);
                }
                line("}");
            }
            case 12, 13, 14 -> loop(depth);
            case 15 -> switchStatement(depth);
            default -> {
                blocks.add(fresh("block"));
                line("%s: {", blocks.get(blocks.size() - 1));
                body(depth);
                blocks.remove(blocks.size() - 1);
                line("}");
            }
        }
    }

    private void body(int depth) {
        int visible = scope.size();
        for (int left = 1 + random.nextInt(5) / 3; left > 0; left--) {
            statement(depth - 1);
        }
        scope.subList(visible, scope.size()).clear();
    }

    private void declare(String type) {
        String name = fresh("v");
        line("%s %s = %s;", type, name, expression(type, 2));
        scope.add(new Variable(type, name, true));
    }

    private void assign() {
        Variable it =
                pick(scope.stream().filter(variable -> variable.isAssignable).toList());
        switch (it.type) {
            case "int[]" -> line("%s[%s] %s %s;", it.name, index(4), pick("=", "+=", "*="), expression("int", 2));
            case "int", "long", "byte", "char", "short" ->
                line(
                        "%s %s %s;",
                        it.name,
                        pick("+=", "+=", "-=", "*=", "^=", "|=", ">>>=", "<<="),
                        expression(pick("int", "long"), 2));
            default -> line("%s = %s;", it.name, expression(it.type, 3));
        }
    }

    private String jump() {
        int choice = random.nextInt(12);
        if (choice < 8 && !loops.isEmpty()) {
            return pick("break ", "continue ") + pick(loops);
        } else if (choice < 9 && !blocks.isEmpty()) {
            return "break " + pick(blocks);
        } else if (choice == 11) {
            return "throw new %s(\"%s\")"
                    .formatted(pick("IllegalStateException", "ArithmeticException"), fresh("text "));
        }
        return choice < 4 ? "return " + expression(resultType, 1) : "row[1]++";
    }

    private void loop(int depth) {
        String label = fresh("loop");
        String k = fresh("k");
        String few = "(" + expression("int", 1) + " & 7)";
        String bound = fresh("n");
        String end = "}";
        line("int %s = %s;", bound, pick(few, few, "3", "data.length"));
        switch (random.nextInt(8)) {
            case 0, 1, 2 ->
                line(
                        "%s: for (int %s = %s; %2$s %s %s; %2$s += %s) {",
                        label, k, pick("0", "1", "-1"), pick("<", "<="), bound, pick("1", "1", "2", "1 + (a & 1)"));
            case 3 -> line("%s: for (int %s = %s - 1; %2$s %s 0; %2$s--) {", label, k, bound, pick(">=", ">"));
            case 4 -> line("%s: for (int %s = Integer.MAX_VALUE - %s; %2$s > 0; %2$s++) {", label, k, bound);
            case 5 -> {
                line("int %s = 0;", k);
                line("%s: while (%s++ < %s && %s) {", label, k, bound, expression("boolean", 1));
            }
            case 6 -> {
                line("int %s = 0;", k);
                line("%s: do {", label);
                end = "} while (++%s < %s);".formatted(k, bound);
            }
            default -> line("%s: for (int %s : %s) {", label, k, pick("data", "TABLE"));
        }
        loops.add(label);
        scope.add(new Variable("int", k, false));
        if (random.nextBoolean()) {
            line(
                    "%s += data[%s];",
                    scope.stream().filter(it -> it.isAssignable).findFirst().orElseThrow().name, index(8));
        }
        body(depth);
        scope.remove(scope.size() - 1);
        loops.remove(label);
        line("%s", end);
    }

    private void switchStatement(int depth) {
        boolean isOfEnum = random.nextInt(4) == 0;
        List<String> keys = isOfEnum
                ? List.of("UP", "FLAT")
                : pick(List.of(
                        List.of("0", "1", "2, 3"),
                        List.of("-1", "1000", "Integer.MIN_VALUE"),
                        List.of("2147483645", "2147483646", "2147483647")));
        line("switch (%s) {", isOfEnum ? expression("Mode", 1) : expression("int", 1) + pick("", " & 3"));
        int defaultAt = random.nextInt(keys.size() + 1);
        for (int i = 0; i < keys.size(); i++) {
            line("case %s:%s {", keys.get(i), i == defaultAt ? " default:" : "");
            body(depth);
            line("}%s", pick(" break;", " break;", ""));
        }
        line("}");
    }

    /** An index is mostly in bounds, and often depends on a loop's counter in a way that the translator can follow. */
    private String index(int length) {
        List<Variable> counters =
                scope.stream().filter(it -> it.name.startsWith("k")).toList();
        if (counters.isEmpty() || random.nextInt(3) == 0) {
            return "(%s) %s"
                    .formatted(expression("int", 1), random.nextInt(12) == 0 ? "% " + length : "& " + (length - 1));
        }
        String form = pick(
                "K",
                "K",
                "K + 1",
                "K - 1",
                "2 * K",
                "K + (a & 1)",
                "K * (b & 1) + J",
                "7 - K",
                "K / 2",
                "K >> 1",
                "(K + 8) % 4",
                "Math.min(Math.max(K + b, 0), 3)",
                "Math.max(Math.min(K - a, 3), b & 1)",
                "K < 0 ? 0 : K > 3 ? 3 : K",
                "(K + a) - a",
                "K * 65536 * 65536 + 1",
                "-K + 3",
                "K - J",
                "(K << 1) + J * -1");
        return form.replace("K", pick(counters).name).replace("J", pick(counters).name);
    }

    private String expression(String type, int depth) {
        List<Variable> variables =
                scope.stream().filter(it -> it.type.equals(type)).toList();
        if (depth == 0 || random.nextInt(5) == 0) {
            return variables.isEmpty() || random.nextInt(4) == 0 ? constant(type) : pick(variables).name;
        }
        List<Variable> callable =
                helpers.stream().filter(it -> it.type.equals(type)).toList();
        String form = switch (random.nextInt(14)) {
            case 0 -> "($Z ? $T : $T)";
            case 1 -> callable.isEmpty() ? form(type) : pick(callable).name + "($I, $I, $J, $F, f, data, row)";
            case 2 ->
                random.nextInt(3) == 0
                        ? "(switch ($I & 3) { case 0 -> $T; case 1, 2 -> $T; default -> $T; })"
                        : form(type);
            default -> form(type);
        };
        StringBuilder text = new StringBuilder();
        for (int at = 0; at < form.length(); at++) {
            text.append(form.charAt(at) == '$' ? part(form.charAt(++at), type, depth - 1) : form.charAt(at));
        }
        return type.equals("float") ? "seen(" + text + ")" : text.toString();
    }

    private String part(char letter, String own, int depth) {
        return switch (letter) {
            case 'T' -> expression(own, depth);
            case 'I' -> expression("int", depth);
            case 'J' -> expression("long", depth);
            case 'F' -> expression("float", depth);
            case 'N' -> expression(pick(numbers), depth);
            case 'Z' -> expression("boolean", depth);
            case 'P' -> expression("Pair", depth);
            case 'M' -> expression("Mode", depth);
            case 'A' -> expression("int[]", 0);
            case 'x' -> index(8);
            case 'y' -> index(4);
            case 'n' -> fresh("x");
            default -> "x" + names;
        };
    }

    /** In a form, {@code $T} stands for an expression of its own type, and the other letters are as in {@link #part}. */
    private String form(String type) {
        Supplier<String> integer = () -> pick(
                "($T + $T)",
                "($T - $T)",
                "($T * $T)",
                "($T / ($T | 1))",
                "($T % ($T | 1))",
                "($T / $T)",
                "($T / 7)",
                "($T % -8)",
                "($T & $T)",
                "($T | $T)",
                "($T ^ $T)",
                "($T << $I)",
                "($T >> $I)",
                "($T >>> $I)",
                "(-$T)",
                "(~$T)",
                "Math.abs($T)",
                "Math.min($T, $T)",
                "Math.max($T, $T)",
                "Math.floorMod($T, $T | 1)",
                "Math.floorDiv($T, $T | 2)",
                "((" + type + ") $N)",
                "((" + type + ") $N)",
                random.nextInt(4) == 0 ? "Math.addExact($T, $T)" : "($T + 1)");
        Supplier<String> real = () -> pick(
                "($T + $T)",
                "($T - $T)",
                "($T * $T)",
                "($T * $T + $T)",
                "($T / $T)",
                "($T % $T)",
                "(-$T)",
                "Math.abs($T)",
                "Math.min($T, $T)",
                "Math.max($T, $T)",
                "Math.fma($T, $T, $T)",
                "Math.signum($T)",
                "Math.nextUp($T)",
                "Math.ulp($T)",
                "((" + type + ") $N)",
                "((" + type + ") $N)",
                "((" + type + ") Math.sqrt($T))",
                "((" + type + ") Math.floor($T))",
                "((" + type + ") Math.ceil($T))",
                "((" + type + ") Math.rint($T))",
                "Math.copySign($T, ($Z ? -1f : 1f))");
        return switch (type) {
            case "int" ->
                random.nextBoolean()
                        ? integer.get()
                        : pick(
                                "data[$x]",
                                "TABLE[$x]",
                                "$A[$y]",
                                "$P.key()",
                                "$M.apply($T)",
                                "$M.step",
                                "Math.round($F)",
                                "Integer.bitCount($T)",
                                "Long.numberOfLeadingZeros($J)",
                                "Integer.numberOfLeadingZeros($T)",
                                "Integer.numberOfTrailingZeros($T)",
                                "Long.numberOfTrailingZeros($J)",
                                "Integer.rotateLeft($T, $T)",
                                "Integer.reverse($T)",
                                "Integer.signum($T)",
                                "Long.compare($J, $J)",
                                "Float.compare($F, $F)",
                                "Integer.compareUnsigned($T, $T)",
                                "Integer.divideUnsigned($T, $T | 1)",
                                "((int) (byte) $T)",
                                "((int) (char) $N)",
                                "((int) (short) $J)",
                                "Float.floatToIntBits($F)",
                                "Math.getExponent($F)",
                                "twice($n -> $m * a + b, $T)",
                                "Integer.valueOf($T).compareTo($T)",
                                "new Nest($P, $J).hashCode()");
            case "long" ->
                random.nextInt(4) > 0
                        ? integer.get()
                        : pick(
                                "row[$x]",
                                "Math.multiplyHigh($T, $T)",
                                "Long.reverseBytes($T)",
                                "((long) Long.bitCount($T))",
                                "Long.remainderUnsigned($T, $T | 1)",
                                "new Nest($P, $T).count()",
                                hasDouble ? "Math.round((double) $N)" : "$T");
            case "float" ->
                random.nextInt(8) > 0
                        ? real.get()
                        : pick(
                                "$P.weight()",
                                "Float.intBitsToFloat($I)",
                                hasDouble ? "((float) ((double) $T * $T))" : "$T");
            case "double" ->
                random.nextInt(8) > 0
                        ? real.get()
                        : pick("Double.longBitsToDouble($J)", "Math.scalb($T, $I % 2200)", "Math.toRadians($T)");
            case "boolean" ->
                pick(
                        "($I < $I)",
                        "($I == $I)",
                        "($I >= $I)",
                        "(($I & 1) == 0)",
                        "($J > $J)",
                        "($N <= $N)",
                        "($F < $F)",
                        "($F >= $F)",
                        "($N != $N)",
                        "($N == $N)",
                        "(!$T)",
                        "($T && $T)",
                        "($T && $T)",
                        "($T || $T)",
                        "($T || $T)",
                        "($T ^ $T)",
                        "Float.isNaN($F)",
                        "($P == null)",
                        "java.util.Objects.equals($P, $P)",
                        "($M == $M)");
            case "Pair" ->
                pick(
                        "new Pair($I, $F)",
                        "new Pair($I, $F)",
                        "$P.plus($P)",
                        "new Nest($P, 0).pair()",
                        "(($I & 7) == 5 ? null : $P)");
            case "Mode" -> "Mode.values()[($I) & " + pick("1", "1", "2", "2", "2", "3") + "]";
            case "int[]" -> pick("new int[] {$I, $I, 5, $I}", "new int[4]");
            default -> "((" + type + ") $N)";
        };
    }

    private String constant(String type) {
        return switch (type) {
            case "int" ->
                pick("0", "1", "(-1)", "2", "31", "32", "33", "255", "65536", "Integer.MAX_VALUE", "Integer.MIN_VALUE");
            case "long" ->
                pick(
                        "0L",
                        "1L",
                        "(-1L)",
                        "64L",
                        "4294967296L",
                        "9007199254740993L",
                        "Long.MAX_VALUE",
                        "Long.MIN_VALUE");
            case "float" ->
                pick(
                        "0f",
                        "(-0f)",
                        "1f",
                        "0.1f",
                        "(-2.5f)",
                        "16777216f",
                        "3e9f",
                        "Float.NaN",
                        "Float.MAX_VALUE",
                        "Float.NEGATIVE_INFINITY");
            case "double" ->
                pick(
                        "0d",
                        "(-0d)",
                        "1d",
                        "0.1",
                        "(-0.5)",
                        "1e19",
                        "Double.NaN",
                        "Double.MIN_VALUE",
                        "Double.MAX_VALUE",
                        "Double.POSITIVE_INFINITY");
            case "boolean" -> pick("(a < b)", "(f > g)", "(c != 0)");
            case "Pair" -> pick("FIXED", "new Pair(a, f)");
            case "Mode" -> pick("Mode.UP", "Mode.DOWN", "Mode.FLAT");
            case "int[]" -> "(new int[] {a, b, 2, 3})";
            default -> "((" + type + ") a)";
        };
    }

    private String fresh(String stem) {
        return stem + ++names;
    }

    private String pick(String... choices) {
        return pick(List.of(choices));
    }

    private <T> T pick(List<T> choices) {
        return choices.get(random.nextInt(choices.size()));
    }

    @SuppressWarnings("AnnotateFormatMethod")
    private void line(String format, Object... arguments) {
        out.append(format.formatted(arguments)).append('\n');
    }
}
