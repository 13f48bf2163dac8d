package org.ferrule.internal.kernel;

import java.util.ArrayList;
import java.util.Iterator;
import java.util.List;
import org.ferrule.internal.jni.NativeTranslator;
import org.jspecify.annotations.Nullable;

/** One kernel as the translator has written it, with what a launch must pass to it. */
final class Translation {
    /** The translator's {@code Parameter} describes each. */
    enum Role {
        VALUE,
        ELEMENTS,
        PRESENCE,
        LENGTH,
        COUNT,
        FAILURE_LOG
    }

    record Parameter(Role role, int node, int dimension, boolean isWritten, boolean isOverwritten) {}

    final String symbol;
    /** It is empty if the kernel has come from a binary. */
    final String text;
    /** The file and line of the kernel's method, or whatever is known of that. */
    final String place;

    final long privateBytes;
    /** They are without the failure log, which comes last if there are checks. */
    final List<Parameter> parameters;

    final @Nullable CheckTable checks;
    final List<Node> nodes;
    /** Whether a Java array can be reached from the arguments, other than through a static field. */
    final boolean capturesJavaArray;

    /** The translator's answer after the text, and how it has come about. */
    private final List<String> answer;

    private final Interview interview;

    /** {@code entry} and {@code dimensions} are as for {@link NativeTranslator#translate}. */
    static Translation of(
            Target target, Relaxed relaxed, String symbol, List<String> entry, int dimensions, Describer host) {
        Interview interview = new Interview(host);
        List<String> words = List.of(NativeTranslator.translate(
                symbol,
                entry.toArray(new String[0]),
                dimensions,
                target.name(),
                target.localMemory(),
                target.isCuda(),
                target.hasDouble(),
                target.hasLongAtomics(),
                target.hasExactDivision(),
                relaxed.rounding(),
                relaxed.checks(),
                interview));
        return new Translation(symbol, words.get(0), words.subList(1, words.size()), interview, host);
    }

    /**
     * Reads what {@link #save} has added.
     *
     * @throws IllegalArgumentException if the kernel does not fit the running program
     */
    static Translation restore(Iterator<String> words, Describer host) {
        String symbol = words.next();
        Interview interview = new Interview(host);
        interview.repeat(Interview.readList(words));
        return new Translation(symbol, "", Interview.readList(words), interview, host);
    }

    private Translation(String symbol, String text, List<String> answer, Interview interview, Describer host) {
        this.symbol = symbol;
        this.text = text;
        this.answer = answer;
        this.interview = interview;
        Iterator<String> words = answer.iterator();
        this.place = words.next();
        this.privateBytes = Long.parseLong(words.next());
        List<Parameter> all = new ArrayList<>();
        for (int left = Integer.parseInt(words.next()); left > 0; left--) {
            all.add(new Parameter(
                    Role.valueOf(words.next()),
                    Integer.parseInt(words.next()),
                    Integer.parseInt(words.next()),
                    Boolean.parseBoolean(words.next()),
                    Boolean.parseBoolean(words.next())));
        }
        boolean hasLog = all.removeIf(parameter -> parameter.role == Role.FAILURE_LOG);
        this.parameters = List.copyOf(all);
        this.checks = hasLog ? new CheckTable(words, host.classes) : null;
        this.nodes = List.copyOf(host.nodes);
        this.capturesJavaArray = nodes.stream()
                .anyMatch(it -> it.type.isArray() && it.guard != Node.Guard.DEVICE_ARRAY && !it.isStatic());
    }

    /** Adds all that a launch needs besides the compiled code. */
    void save(List<String> words) {
        words.add(symbol);
        Interview.addList(words, interview.words);
        Interview.addList(words, answer);
    }

    /**
     * Reads the value of each node into {@code values}. Returns the first node whose value this translation was not made
     * for, or null if there is none.
     */
    @Nullable
    Node read(@Nullable Object[] arguments, @Nullable Object[] values) {
        for (int i = 0; i < values.length; i++) {
            Node node = nodes.get(i);
            Object value = node.read(arguments, values);
            values[i] = value;
            if (!node.accepts(value)) {
                return node;
            }
        }
        return null;
    }
}
