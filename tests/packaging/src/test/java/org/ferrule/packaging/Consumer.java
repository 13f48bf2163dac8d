package org.ferrule.packaging;

import static org.ferrule.testing.Refusals.assertContains;

import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.stream.Stream;

/** A copy of the user's project in {@code consumer}. A build fails unless both of its kernels' tests passed. */
record Consumer(Path folder) {
    static Consumer copyTo(Path folder) throws IOException {
        Path original = Checkout.ROOT.resolve("tests/packaging/consumer");
        try (Stream<Path> files = Files.walk(original)) {
            for (Path file : files.filter(Files::isRegularFile).toList()) {
                Path copy = folder.resolve(original.relativize(file));
                Files.createDirectories(copy.getParent());
                Files.copy(file, copy);
            }
        }
        return new Consumer(folder);
    }

    void buildWithMaven(Path repository, String... options) throws IOException, InterruptedException {
        Stream<String> line =
                Stream.of("mvn", "--batch-mode", "--quiet", "-Dmaven.repo.local=" + repository, "package");
        Command.output(folder, Stream.concat(line, Stream.of(options)).toArray());
        assertTestsPassedIn("target/surefire-reports");
    }

    void buildWithGradle(Path repository, String... options) throws IOException, InterruptedException {
        Stream<String> line = Stream.of(
                System.getProperty("tests.gradle"),
                "--no-daemon",
                "--quiet",
                "-Dmaven.repo.local=" + repository,
                "build");
        Command.output(folder, Stream.concat(line, Stream.of(options)).toArray());
        assertTestsPassedIn("build/test-results/test");
    }

    private void assertTestsPassedIn(String reports) throws IOException {
        for (String report : new String[] {
            "direct/%s/TEST-example.direct.KernelTest.xml", "application/%s/TEST-example.application.LibraryTest.xml"
        }) {
            String text = Files.readString(folder.resolve(report.replace("%s", reports)));
            assertContains(text, "tests=\"1\"", "skipped=\"0\"", "failures=\"0\"", "errors=\"0\"");
        }
    }
}
