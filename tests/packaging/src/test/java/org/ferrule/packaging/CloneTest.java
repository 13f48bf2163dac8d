package org.ferrule.packaging;

import static org.junit.jupiter.api.Assertions.assertEquals;

import java.nio.file.Files;
import java.nio.file.Path;
import org.junit.jupiter.api.BeforeAll;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;

/** What was last committed, as someone gets it who clones the project. */
@Tag("release")
class CloneTest {
    @TempDir
    static Path folder;

    private static Path repository;

    @BeforeAll
    static void installFromAClone() throws Exception {
        repository = folder.resolve("repository");
        Command.output(folder, "git", "clone", "--quiet", Checkout.ROOT.toUri(), "installed");
        Command.output(folder, "installed/dev", "install", "-Dmaven.repo.local=" + repository);
    }

    @Test
    void whatItInstallsServesMavenAndGradle(@TempDir Path project) throws Exception {
        Consumer consumer = Consumer.copyTo(project);
        consumer.buildWithMaven(repository);
        consumer.buildWithGradle(repository);
    }

    @Test
    void anotherCloneServesAsAnIncludedBuildAndMakesTheSameJar(@TempDir Path project) throws Exception {
        Path clone = folder.resolve("included");
        Command.output(folder, "git", "clone", "--quiet", Checkout.ROOT.toUri(), clone);
        Consumer.copyTo(project).buildWithGradle(folder.resolve("empty"), "--include-build", clone.toString());
        Path jar = clone.resolve("java/ferrule/build/libs/ferrule-" + Checkout.VERSION + ".jar");
        assertEquals(-1, Files.mismatch(jar, Checkout.installed(repository, "ferrule", ".jar")));
    }
}
