package org.ferrule.internal.kernel;

import java.lang.reflect.RecordComponent;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Iterator;
import java.util.List;
import org.ferrule.internal.jni.NativeTranslator;
import org.jspecify.annotations.Nullable;

/**
 * The translator's questions about one kernel, with their answers. A binary stores them. When it is loaded, the same questions
 * are asked again. That makes the kernel's nodes without a translation, and shows whether its compiled code still fits the
 * running program: the same records, enums and constants.
 */
final class Interview implements NativeTranslator.Host {
    private static final String LAYOUT = "layout";
    private static final String VALUE = "value";

    /** For each question: its kind, and then its words and its answer's, each as a {@linkplain #addList list}. */
    final List<String> words = new ArrayList<>();

    private final Describer describer;
    private List<String> lastAnswer = List.of();

    Interview(Describer describer) {
        this.describer = describer;
    }

    /**
     * Asks the questions of an earlier interview.
     *
     * @throws IllegalArgumentException if an answer is different now
     */
    void repeat(List<String> earlier) {
        for (Iterator<String> rest = earlier.iterator(); rest.hasNext(); ) {
            boolean isOfLayout = rest.next().equals(LAYOUT);
            String[] question = readList(rest).toArray(new String[0]);
            List<String> expected = readList(rest);
            String[] answer = isOfLayout ? layout(question) : describe(question);
            if (!expected.equals(lastAnswer)) {
                String subject = isOfLayout
                        ? "the record " + question[0].replace('/', '.')
                        : describer.nodes.get(Integer.parseInt(answer[0])).name();
                throw new IllegalArgumentException(subject + " is not what it was then.");
            }
        }
    }

    @Override
    public byte @Nullable [] classFile(String name) {
        return describer.classFile(name);
    }

    @Override
    public String[] layout(String[] record) {
        String[] answer = describer.layout(record);
        // A single word is a reason, whose wording may change.
        List<String> kept = new ArrayList<>(answer.length == 1 ? List.of() : List.of(answer));
        RecordComponent[] components = describer.classes.get(record[0]).getRecordComponents();
        for (int i = 0; components != null && i < components.length; i++) {
            kept.add(components[i].getType().descriptorString());
        }
        note(LAYOUT, record, kept);
        return answer;
    }

    @Override
    public String[] describe(String[] path) {
        String[] answer = describer.describe(path);
        List<String> kept =
                new ArrayList<>(List.of(answer).subList(0, answer[1].equals("unusable") ? 2 : answer.length));
        if (answer[1].equals("enum")) {
            // The compiled code has the constants' ordinals.
            Arrays.stream(describer.classes.get(answer[2]).getEnumConstants())
                    .forEach(constant -> kept.add(((Enum<?>) constant).name()));
        }
        note(VALUE, path, kept);
        return answer;
    }

    /** Adds the size of a list, and then its words. */
    static void addList(List<String> words, List<String> list) {
        words.add(String.valueOf(list.size()));
        words.addAll(list);
    }

    static List<String> readList(Iterator<String> words) {
        List<String> list = new ArrayList<>();
        for (int left = Integer.parseInt(words.next()); left > 0; left--) {
            list.add(words.next());
        }
        return list;
    }

    private void note(String kind, String[] question, List<String> answer) {
        words.add(kind);
        addList(words, List.of(question));
        addList(words, answer);
        lastAnswer = answer;
    }
}
