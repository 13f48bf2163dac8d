package org.ferrule.packaging;

import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Locale;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** The manual shows only code that is compiled and run, and its links lead somewhere. */
class ManualTest {
    private static final Pattern CODE = Pattern.compile("(?s)```(?:java|c|xml|groovy)\n(.*?)```");
    private static final Pattern LINK = Pattern.compile("]\\((?!https:)([^)#]*)(?:#([^)]*))?\\)");

    static List<Path> pages() throws IOException {
        try (Stream<Path> docs = Files.list(Checkout.ROOT.resolve("docs"))) {
            return Stream.concat(Stream.of(Checkout.ROOT.resolve("README.md")), docs)
                    .filter(page -> page.toString().endsWith(".md"))
                    .toList();
        }
    }

    @Test
    void eachLineOfCodeStandsInASampleOrATest() throws IOException {
        List<String> shown = new ArrayList<>();
        for (Path page : pages()) {
            CODE.matcher(Files.readString(page))
                    .results()
                    .flatMap(block -> block.group(1).lines())
                    .forEach(line -> shown.add(line.strip()));
        }
        assertTrue(shown.size() > 50);
        shown.removeAll(compiledLines());
        assertEquals(List.of("import org.ferrule.*;"), shown);
    }

    @ParameterizedTest
    @MethodSource("pages")
    void linksLeadToAFileAndAHeading(Path page) throws IOException {
        for (MatchResult link : LINK.matcher(Files.readString(page)).results().toList()) {
            Path target = link.group(1).isEmpty() ? page : page.resolveSibling(link.group(1));
            assertTrue(Files.exists(target), link.group());
            assertTrue(link.group(2) == null || anchors(target).contains(link.group(2)), link.group());
        }
    }

    private static List<String> anchors(Path page) throws IOException {
        return Files.readAllLines(page).stream()
                .filter(line -> line.startsWith("#"))
                .map(line -> line.toLowerCase(Locale.ROOT)
                        .replaceAll("[^\\w -]", "")
                        .strip()
                        .replace(' ', '-'))
                .toList();
    }

    private static Set<String> compiledLines() throws IOException {
        Set<String> lines = new HashSet<>();
        for (String folder : List.of("java", "tests/packaging/consumer")) {
            try (Stream<Path> files = Files.walk(Checkout.ROOT.resolve(folder))) {
                for (Path file : files.filter(ManualTest::isSampleOrTest).toList()) {
                    Files.readAllLines(file).forEach(line -> lines.add(line.strip()));
                }
            }
        }
        return lines;
    }

    private static boolean isSampleOrTest(Path file) {
        return Checkout.ROOT
                .relativize(file)
                .toString()
                .matches("(java/samples/src|java/\\w+/src/test|tests)/.*\\.(java|cl|cu|xml|gradle)");
    }
}
