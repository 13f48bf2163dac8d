package org.ferrule.packaging;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Stream;
import java.util.zip.ZipEntry;
import java.util.zip.ZipFile;
import org.objectweb.asm.ClassReader;

/**
 * What an artifact promises to the programs that use it, by class. Its record in {@code api/generated} has each class's
 * name, and under it one promise on each line.
 */
record Api(SortedMap<String, SortedSet<String>> promises) {
    /** {@code ./dev api}: records additions. A break is recorded only by deleting the record first. */
    public static void main(String[] args) throws IOException {
        for (String artifact : artifacts()) {
            Api built = of(Checkout.jar(artifact));
            List<String> breaks = built.breaksOf(recorded(artifact));
            if (!breaks.isEmpty()) {
                throw new IllegalStateException(artifact + " would break its users:\n" + String.join("\n", breaks));
            }
            Files.writeString(recordOf(artifact), built.text());
        }
    }

    /** Those that were built here. */
    static List<String> artifacts() throws IOException {
        try (Stream<Path> jars = Files.list(Checkout.jar("ferrule").getParent())) {
            return jars.map(jar -> jar.getFileName().toString().replace("-" + Checkout.VERSION + ".jar", ""))
                    .sorted()
                    .toList();
        }
    }

    static Api of(Path jar) throws IOException {
        Promises promises = new Promises();
        try (ZipFile zip = new ZipFile(jar.toFile())) {
            for (ZipEntry entry : zip.stream().toList()) {
                if (entry.getName().endsWith(".class") && !entry.getName().contains("/internal/")) {
                    new ClassReader(zip.getInputStream(entry)).accept(promises, ClassReader.SKIP_CODE);
                }
            }
        }
        // No program can name a public class that is nested in a hidden one. An outer class sorts before its nested
        // ones.
        promises.byClass.keySet().removeIf(name -> isNestedOutside(name, promises.byClass.keySet()));
        return new Api(promises.byClass);
    }

    private static boolean isNestedOutside(String name, Set<String> classes) {
        return name.contains("$") && !classes.contains(name.substring(0, name.lastIndexOf('$')));
    }

    static Api recorded(String artifact) throws IOException {
        SortedMap<String, SortedSet<String>> promises = new TreeMap<>();
        SortedSet<String> current = new TreeSet<>();
        Path file = recordOf(artifact);
        for (String line : Files.exists(file) ? Files.readAllLines(file) : List.<String>of()) {
            if (line.startsWith(" ")) {
                current.add(line.substring(1));
            } else {
                current = new TreeSet<>();
                promises.put(line, current);
            }
        }
        return new Api(promises);
    }

    /** Returns each promise of an earlier API that this one does not keep, and each new duty of its subclasses. */
    List<String> breaksOf(Api earlier) {
        List<String> breaks = new ArrayList<>();
        earlier.promises.forEach((type, before) -> {
            Set<String> now = promises.getOrDefault(type, new TreeSet<>());
            before.stream().filter(it -> !now.contains(it)).forEach(it -> breaks.add(type + " has lost: " + it));
            now.stream()
                    .filter(it ->
                            it.startsWith(Promises.DUTY) && before.contains(Promises.OPEN) && !before.contains(it))
                    .forEach(it -> breaks.add(type + " now demands: " + it));
        });
        return breaks;
    }

    private String text() {
        StringBuilder text = new StringBuilder();
        promises.forEach((type, lines) -> {
            text.append(type).append('\n');
            lines.forEach(line -> text.append(' ').append(line).append('\n'));
        });
        return text.toString();
    }

    private static Path recordOf(String artifact) {
        return Checkout.ROOT.resolve("tests/packaging/api/generated/" + artifact + ".txt");
    }
}
